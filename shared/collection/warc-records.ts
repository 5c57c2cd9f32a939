import type { FullRow } from '../schema/tables.ts';
import type { Locator, ObjectStore } from '../storage/interfaces.ts';
import { decodeRecord, type WarcRecord } from '../web/warc/warc.ts';

export type WarcColumns = Pick<
  FullRow<'documents'>,
  'warc_filename' | 'warc_record_offset' | 'warc_record_length'
>;

export function warcColumnsOf({ key, offset, length }: Locator): WarcColumns {
  return { warc_filename: key, warc_record_offset: offset, warc_record_length: length };
}

/** The record that a row of `documents`, `templates` or `stylesheets` points to. */
export async function recordAt(store: ObjectStore, row: WarcColumns): Promise<WarcRecord> {
  const range = { offset: row.warc_record_offset, length: row.warc_record_length };
  return decodeRecord(await store.get(row.warc_filename, range));
}
