import type { Context, ScheduledEvent, SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { tick, tickAll } from '../shared/crawl/protocol/tick.ts';
import { forgetSecretsIfEnded, isStalled, runningCrawls } from '../shared/hosts/aws/upkeep.ts';
import type { Message } from '../shared/storage/interfaces.ts';
import { eachMessage } from './batch.ts';
import { platform } from './environment.ts';
import { count, logger } from './telemetry.ts';

const tickEach = eachMessage(async ({ crawl }: Message) => {
  await forgetSecretsIfEnded(platform, crawl);
  await tick(platform, crawl);
});

export async function handler(
  event: SQSEvent | ScheduledEvent,
  context: Context,
): Promise<SQSBatchResponse | undefined> {
  if ('Records' in event) return tickEach(event, context);
  logger.addContext(context);
  let stalled = 0;
  for (const crawl of await runningCrawls(platform)) {
    await forgetSecretsIfEnded(platform, crawl);
    if (!(await isStalled(platform, crawl))) continue;
    logger.warn('A crawl is stalled', { crawl });
    stalled++;
  }
  count('StalledCrawls', stalled);
  await tickAll(platform);
  return undefined;
}
