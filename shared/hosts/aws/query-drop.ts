import { posix } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../errors.ts';
import { parsePlan, type QueryPlan } from '../../query/plan/plan.ts';
import { type NetworkSettings, networkSettings, validate } from '../../schema/settings.ts';
import { FOLDERS } from '../../storage/aws/resources.ts';
import { SqsQueue } from '../../storage/aws/sqs-queue.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { writeJson } from '../../storage/stored-json.ts';
import { type Secrets, secretsSchema } from '../../web/http/secrets.ts';
import { userText } from '../../web/user-text.ts';
import type { AwsPlatform } from './aws-platform.ts';
import { answerDrop, type Drop } from './drops.ts';
import { allowedNetwork, type JobPolicy } from './job-policy.ts';
import { keepSecrets } from './job-secrets.ts';
import { QUERIES, type QueryMessage, type QueryRecord, readQuery } from './query-record.ts';

export interface QueryJob {
  version: 1;
  plan: QueryPlan;
  network: NetworkSettings;
}

export interface QuerySecrets {
  secrets?: Secrets;
  namedSecrets?: Record<string, string>;
}

export const JOB_KEY = 'job';

const fileSchema = z.strictObject({
  plan: z.unknown(),
  network: z.record(z.string(), z.unknown()).default({}),
  secrets: secretsSchema.optional(),
  namedSecrets: z.record(z.string(), z.string()).optional(),
});

export function queryWork(platform: AwsPlatform, query: string, folder = ''): ObjectStore {
  return platform.objects(`${FOLDERS.queryWork}${query}/${folder}`);
}

export function sendQuery(
  { clients, resources }: AwsPlatform,
  query: string,
  epoch: number,
  delayMs = 0,
): Promise<void> {
  return new SqsQueue<QueryMessage>(clients.sqs, resources.queues).send(
    [{ kind: 'query', query, epoch }],
    delayMs,
  );
}

/** Starts the query of a dropped plan, once. Says whether the file was usable. */
export function startDroppedQuery(platform: AwsPlatform, policy: JobPolicy, drop: Drop): Promise<boolean> {
  return answerDrop(platform, drop, async (bytes) => {
    const earlier = (await readQuery(platform.records, drop.id))?.value;
    if (earlier?.state === 'failed') throw new InputError(earlier.error);
    if (!earlier) await createQuery(platform, policy, drop, bytes);
    await sendQuery(platform, drop.id, 0);
    return [];
  });
}

async function createQuery(
  platform: AwsPlatform,
  policy: JobPolicy,
  drop: Drop,
  bytes: Uint8Array,
): Promise<void> {
  const name = posix.basename(drop.key);
  const { plan, network: given, ...secrets } = validate(fileSchema, readFile(name, bytes), name);
  const network = validate(
    networkSettings,
    { contact: policy.defaults.contact, network: policy.network, ...given },
    name,
  );
  allowedNetwork(policy, network.network);
  const job: QueryJob = { version: 1, plan: parsePlan(plan), network };
  const record: QueryRecord = {
    version: 1,
    state: 'running',
    file: drop.key,
    deadline: platform.clock.now() + policy.defaults.maxMinutes * 60_000,
    epoch: 0,
    leasedUntil: 0,
    attempts: 0,
  };
  await keepSecrets(platform, 'queries', drop.id, secrets);
  await writeJson(queryWork(platform, drop.id), JOB_KEY, job);
  await platform.records.put(QUERIES, drop.id, record, 0);
}

/** A file is a plan, or holds one under `plan`. */
function readFile(name: string, bytes: Uint8Array): unknown {
  const text = userText(bytes);
  try {
    const value = JSON.parse(text);
    return value?.plan === undefined ? { plan: value } : value;
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
    throw new InputError(`${name}: not JSON. Drop a query's plan, or send the query with --stack.`);
  }
}
