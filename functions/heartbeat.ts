import { ChangeMessageVisibilityCommand } from '@aws-sdk/client-sqs';
import type { SQSRecord } from 'aws-lambda';
import { platform, variable } from './environment.ts';
import { logger } from './telemetry.ts';

const HIDDEN_SECONDS = 50;
const BEAT_MS = 15_000;

/**
 * Keeps messages hidden only while they are worked on, so that they come back within a minute of a failure or a crash.
 * It is for dropped files and queries. A crawl's tasks need none, since the tick sends them again.
 */
export async function heartbeat(messages: SQSRecord[]): Promise<Disposable> {
  const hide = ({ receiptHandle }: SQSRecord): Promise<unknown> =>
    platform.clients.sqs
      .send(
        new ChangeMessageVisibilityCommand({
          QueueUrl: variable('SITEFOLD_QUEUE'),
          ReceiptHandle: receiptHandle,
          VisibilityTimeout: HIDDEN_SECONDS,
        }),
      )
      .catch((error: Error) => logger.warn("A message's visibility could not be changed", error));
  const beat = (): Promise<unknown> => Promise.all(messages.map(hide));
  await beat();
  return setInterval(beat, BEAT_MS);
}
