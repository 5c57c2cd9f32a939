import type { CloudFormationCustomResourceEvent, Context } from 'aws-lambda';
import { messageOf } from '../shared/errors.ts';
import {
  announceDrops,
  type DropQueues,
  registerCollections,
  stopAnnouncing,
} from '../shared/hosts/aws/adoption.ts';
import { awsPlatform } from '../shared/hosts/aws/aws-platform.ts';
import { platform } from './environment.ts';
import { logger } from './telemetry.ts';

type Event = CloudFormationCustomResourceEvent<{ Bucket: string; Drops: DropQueues }>;

/** CloudFormation waits for an answer, so one is sent before the function's time is up. */
const ANSWER_MS = 30_000;

/** The custom resource of a stack that adopts its bucket. */
export async function handler(event: Event, context: Context): Promise<void> {
  logger.addContext(context);
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  using _timer = setTimeout(reject, context.getRemainingTimeInMillis() - ANSWER_MS, new Error('Out of time'));
  const outcome = await Promise.race([apply(event), overdue]).then(
    () => ({ Status: 'SUCCESS' }),
    (error) => {
      logger.error('The bucket could not be adopted', error);
      return { Status: 'FAILED', Reason: messageOf(error).slice(0, 1000) };
    },
  );
  const { StackId, RequestId, LogicalResourceId, ResourceProperties } = event;
  const answer = {
    ...outcome,
    StackId,
    RequestId,
    LogicalResourceId,
    PhysicalResourceId: ResourceProperties.Bucket,
  };
  // Bytes, since text would bring a content type, which the URL's signature does not cover.
  const response = await fetch(event.ResponseURL, {
    method: 'PUT',
    body: Buffer.from(JSON.stringify(answer)),
  });
  if (!response.ok) throw new Error(`CloudFormation answered ${response.status}.`);
}

async function apply({ RequestType, ResourceProperties: { Bucket, Drops } }: Event): Promise<void> {
  if (RequestType === 'Delete') {
    // The bucket may be gone or, after a change of bucket, out of the role's reach. Neither may fail the stack.
    return stopAnnouncing(awsPlatform({ ...platform.resources, bucket: Bucket }), Drops).catch((error) =>
      logger.warn("The bucket's notifications are left as they are", error),
    );
  }
  await announceDrops(platform, Drops);
  for (const problem of await registerCollections(platform)) logger.warn('Not shown to Athena', { problem });
}
