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

/** Endpoint, region and credentials come from the environment, as for every AWS tool. */
export function clientOptions(socketTimeout: number): { maxAttempts: number; requestHandler: object } {
  const agent = { maxSockets: MAX_SOCKETS };
  return { maxAttempts: 8, requestHandler: { socketTimeout, httpAgent: agent, httpsAgent: agent } };
}

export function createClients(): Clients {
  return {
    // A presigned upload would otherwise demand the checksum of an empty body.
    s3: new S3Client({ ...clientOptions(120_000), requestChecksumCalculation: 'WHEN_REQUIRED' }),
    dynamo: new DynamoDBClient(clientOptions(30_000)),
    // A queue's URL would otherwise override a configured endpoint.
    sqs: new SQSClient({ ...clientOptions(30_000), useQueueUrlAsEndpoint: false }),
  };
}

/** For `catch`: gives `fallback` in place of the named service errors. */
export function ifNamed<T>(names: string[], fallback: T): (error: Error) => T {
  return (error) => {
    if (names.includes(error.name)) return fallback;
    throw error;
  };
}
