import { setFlagsFromString } from 'node:v8';
import type { TaskMessage } from '../shared/crawl/protocol/leased-task.ts';
import { runPublishMessage } from '../shared/crawl/protocol/publish-step.ts';
import { AthenaWarehouse } from '../shared/hosts/aws/athena-warehouse.ts';
import { OPTIMISE_LATE } from '../shared/hosts/v8-flags.ts';
import { runPublishTask } from '../shared/publish/publish.ts';
import type { PublishTask, PublishTaskResult } from '../shared/publish/publish-task.ts';
import { tablesOf } from '../shared/schema/tables.ts';
import { registerPartitions } from '../shared/storage/aws/glue.ts';
import { type BatchHandler, eachMessage } from './batch.ts';
import { platform } from './environment.ts';
import { logger } from './telemetry.ts';

setFlagsFromString(OPTIMISE_LATE);

function publish(task: PublishTask): Promise<PublishTaskResult> {
  return runPublishTask({
    ...task,
    warehouse: new AthenaWarehouse(platform, task.crawl),
    async onManifest({ settings, stagedIn }): Promise<void> {
      await registerPartitions(platform.resources, task.crawl, tablesOf(settings), stagedIn);
      if (!stagedIn) logger.info('Published the collection');
    },
  });
}

export const handler: BatchHandler = eachMessage((message: TaskMessage) =>
  runPublishMessage({ ...platform, publish }, message),
);
