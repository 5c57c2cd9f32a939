import type { TaskMessage } from '../shared/crawl/protocol/leased-task.ts';
import { runPublishMessage } from '../shared/crawl/protocol/publish-step.ts';
import { runPublishTask } from '../shared/publish/publish.ts';
import type { PublishTask, PublishTaskResult } from '../shared/publish/publish-task.ts';
import { registerCollection } from '../shared/storage/aws/glue.ts';
import { type BatchHandler, eachMessage } from './batch.ts';
import { platform } from './environment.ts';
import { logger } from './telemetry.ts';

async function publish(task: PublishTask): Promise<PublishTaskResult> {
  const result = await runPublishTask(task);
  if (result.next === null) {
    await registerCollection(platform.resources, task.crawl);
    logger.info('Published the collection');
  }
  return result;
}

export const handler: BatchHandler = eachMessage((message: TaskMessage) =>
  runPublishMessage({ ...platform, publish }, message),
);
