import type { S3Event } from 'aws-lambda';
import { LambdaRenderer } from '../shared/hosts/aws/lambda-renderer.ts';
import { startDroppedQuery } from '../shared/hosts/aws/query-drop.ts';
import type { QueryMessage } from '../shared/hosts/aws/query-record.ts';
import { type QueryServices, runQuerySlice } from '../shared/hosts/aws/query-slice.ts';
import { readGranted } from '../shared/hosts/aws/query-sources.ts';
import { SLICE_SECONDS } from '../shared/storage/aws/resources.ts';
import { type BatchHandler, eachMessage } from './batch.ts';
import { eachDrop } from './drop-events.ts';
import { cores, platform, policy, variable } from './environment.ts';
import { loadExtensions } from './extensions.ts';
import { heartbeat } from './heartbeat.ts';
import { logger } from './telemetry.ts';

const renderer = new LambdaRenderer(platform, variable('SITEFOLD_RENDER_FUNCTION'), 2 * cores);

export const handler: BatchHandler = eachMessage(async (message: S3Event | QueryMessage) => {
  if (!('kind' in message)) return eachDrop(message, (drop) => startDroppedQuery(platform, policy, drop));
  const signal = AbortSignal.timeout(SLICE_SECONDS * 1000);
  const services: QueryServices = {
    browser: (request) => renderer.chain(request, signal),
    readLocation: (location) => readGranted(policy.readable, location),
    extensions: await loadExtensions(),
    notify: (warning) => logger.warn(warning),
    signal,
  };
  return runQuerySlice(platform, services, message);
}, heartbeat);
