import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { count, logger } from './telemetry.ts';

export type BatchHandler = (event: SQSEvent, context: Context) => Promise<SQSBatchResponse>;

/**
 * Handles each distinct message of a batch in turn, and gives SQS back only those that failed.
 * What `hold` gives for a message is disposed of when the message has been handled.
 */
export function eachMessage<Body>(
  handle: (body: Body) => Promise<void>,
  hold?: (copies: SQSRecord[]) => Promise<Disposable>,
): BatchHandler {
  return async (event, context) => {
    logger.addContext(context);
    const failed: string[] = [];
    for (const [text, copies] of Map.groupBy(event.Records, ({ body }) => body)) {
      using _held = await hold?.(copies);
      try {
        const body = JSON.parse(text);
        logger.appendKeys({ crawl: body.crawl, query: body.query, step: body.step, task: body.task });
        await handle(body);
      } catch (error) {
        logger.error('A message failed, and will be tried again', error as Error);
        count('TaskErrors', 1);
        failed.push(...copies.map(({ messageId }) => messageId));
      } finally {
        logger.resetKeys();
      }
    }
    return { batchItemFailures: failed.map((itemIdentifier) => ({ itemIdentifier })) };
  };
}
