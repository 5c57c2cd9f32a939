import type { Usage } from '../../crawl/protocol/usage.ts';

/** US dollars in us-east-1, on x86, without the free tier. */
export const PRICES = {
  lambdaGbSecond: 0.0000166667,
  lambdaRequest: 0.2 / 1e6,
  sqsRequest: 0.4 / 1e6,
  s3Write: 5 / 1e6,
  s3Read: 0.4 / 1e6,
  s3GbMonth: 0.023,
  dynamoWrite: 0.625 / 1e6,
  dynamoRead: 0.125 / 1e6,
  athenaByte: 5 / 2 ** 40,
} as const;

/** Sending, receiving and deleting. */
const REQUESTS_PER_MESSAGE = 3;

export const DEFAULT_RENDER_MEMORY_MB = 2048;

export interface Cost {
  lambda: number;
  s3: number;
  dynamodb: number;
  sqs: number;
  /** For publishing. */
  athena: number;
  total: number;
}

/** What counted requests and GB-seconds cost, in US dollars. Storage and users' SQL are not in it. */
export function estimateCost(usage: Usage, renderMemoryMb: number = DEFAULT_RENDER_MEMORY_MB): Cost {
  const gbSeconds = usage.gbSeconds + (usage.renderSeconds * renderMemoryMb) / 1024;
  const lambda = gbSeconds * PRICES.lambdaGbSecond + (usage.messages + usage.renders) * PRICES.lambdaRequest;
  const s3 = usage.objectWrites * PRICES.s3Write + usage.objectReads * PRICES.s3Read;
  const dynamodb = usage.recordWrites * PRICES.dynamoWrite + usage.recordReads * PRICES.dynamoRead;
  const sqs = usage.messages * REQUESTS_PER_MESSAGE * PRICES.sqsRequest;
  const athena = usage.scannedBytes * PRICES.athenaByte;
  return { lambda, s3, dynamodb, sqs, athena, total: lambda + s3 + dynamodb + sqs + athena };
}
