import { runPublishTask } from '../shared/collection/publish.ts';
import type { PublishTask, PublishTaskResult } from '../shared/collection/publish-task.ts';
import type { TaskMessage } from '../shared/crawl/leased-task.ts';
import { runPublishMessage } from '../shared/crawl/publish-step.ts';
import { registerCollection } from '../shared/platform/aws/glue.ts';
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
