import type { S3Event } from 'aws-lambda';
import { startDroppedCrawl } from '../shared/hosts/aws/seed-drop.ts';
import { shapesOf } from '../shared/schema/user-extractors.ts';
import { type BatchHandler, eachMessage } from './batch.ts';
import { eachDrop } from './drop-events.ts';
import { platform, policy } from './environment.ts';
import { loadExtractors } from './extensions.ts';
import { heartbeat } from './heartbeat.ts';

export const handler: BatchHandler = eachMessage(
  (event: S3Event) =>
    eachDrop(event, async (drop) =>
      startDroppedCrawl(platform, policy, drop, shapesOf(await loadExtractors())),
    ),
  heartbeat,
);
