import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { SQSClient } from '@aws-sdk/client-sqs';

export interface Clients {
  s3: S3Client;
  dynamo: DynamoDBClient;
  sqs: SQSClient;
}

/** Lambda allows 1,024 file descriptors, and most of them are for the fetcher. */
const MAX_SOCKETS = 48;

/** A call that hangs is given up soon enough to be tried again within `tick`'s two minutes. */
export const SILENCE_MS = 15_000;
/** The SDK counts the wait for a free socket too. */
export const CONNECT_MS = 10_000;

/** Endpoint, region and credentials come from the environment, as for every AWS tool. */
export function clientOptions(socketTimeout: number = SILENCE_MS): {
  maxAttempts: number;
  requestHandler: object;
} {
  const agent = { maxSockets: MAX_SOCKETS };
  const timeouts = { socketTimeout, connectionTimeout: CONNECT_MS };
  return { maxAttempts: 8, requestHandler: { ...timeouts, httpAgent: agent, httpsAgent: agent } };
}

export function createClients(): Clients {
  return {
    // A presigned upload would otherwise demand the checksum of an empty body.
    s3: new S3Client({ ...clientOptions(), requestChecksumCalculation: 'WHEN_REQUIRED' }),
    dynamo: new DynamoDBClient(clientOptions()),
    // A queue's URL would otherwise override a configured endpoint.
    sqs: new SQSClient({ ...clientOptions(), useQueueUrlAsEndpoint: false }),
  };
}

/** For `catch`: gives `fallback` in place of the named service errors. */
export function ifNamed<T>(names: string[], fallback: T): (error: Error) => T {
  return (error) => {
    if (names.includes(error.name)) return fallback;
    throw error;
  };
}
