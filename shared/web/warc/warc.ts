export { exchangeOf } from './warc-exchanges.ts';
export { decodeRecord, readRecords, type WarcRecord } from './warc-reader.ts';
export { encodeExchange, encodeRecord, payloadDigest } from './warc-writer.ts';
