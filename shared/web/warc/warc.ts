export { exchangeOf } from './warc-exchanges.ts';
export { decodeRecord, readRecords } from './warc-reader.ts';
export { payloadDigest, type WarcRecord } from './warc-record.ts';
export { encodeExchange, encodeRecord } from './warc-writer.ts';
