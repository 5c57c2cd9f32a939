/** Where a collection's folder keeps the state of its crawl. No manifest lists it. */
export const STATE_FOLDER = '.sitefold';
export const RECORDS_FILE = 'records.sqlite';
