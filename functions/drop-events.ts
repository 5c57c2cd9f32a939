import type { S3Event } from 'aws-lambda';
import { type Drop, dropsOf, errorKey } from '../shared/hosts/aws/drops.ts';
import { count, logger } from './telemetry.ts';

/** Passes each file of an S3 event to `accept`, which says whether it was usable. */
export async function eachDrop(
  event: Partial<S3Event>,
  accept: (drop: Drop) => Promise<boolean>,
): Promise<void> {
  for (const drop of dropsOf(event)) {
    if (await accept(drop)) {
      logger.info('Accepted a file', { key: drop.key, id: drop.id });
    } else {
      logger.warn('Refused a file', { key: drop.key, reasonIn: errorKey(drop.key) });
      count('RefusedDrops', 1);
    }
  }
}
