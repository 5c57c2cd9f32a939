import { InputError, messageOf } from '../../errors.ts';
import type { QueryHost } from '../../query/actions/host.ts';
import { QueryError } from '../../query/plan/errors.ts';
import { runPlan } from '../../query/runtime/runner.ts';
import { registerResult } from '../../storage/aws/glue.ts';
import { FOLDERS, SLICE_SECONDS } from '../../storage/aws/resources.ts';
import { Lease } from '../../storage/lease.ts';
import { readJson } from '../../storage/stored-json.ts';
import type { AwsPlatform } from './aws-platform.ts';
import { errorKey } from './drops.ts';
import { forgetSecrets, readSecrets } from './job-secrets.ts';
import { JOB_KEY, type QueryJob, type QuerySecrets, queryWork, sendQuery } from './query-drop.ts';
import {
  QUERIES,
  type QueryMessage,
  type QueryRecord,
  type QueryResult,
  RESULT_KEY,
  readQuery,
} from './query-record.ts';
import { type SqlChecks, sqlRows } from './query-sources.ts';

/** The parts of a host that do not depend on the query. */
export type QueryServices = Pick<QueryHost, 'browser' | 'readLocation' | 'extensions' | 'notify' | 'signal'>;

const MOST_ATTEMPTS = 6;
const LONGEST_ERROR = 4000;
const RETRY_MS = 30_000;

/** Lease, run until the signal, then end the query or ask for the next slice. */
export async function runQuerySlice(
  platform: AwsPlatform,
  services: QueryServices,
  message: QueryMessage,
): Promise<void> {
  const { query } = message;
  const lease = await takeLease(platform, message);
  if (!lease) return;
  const { record } = lease;
  const change = await attempt(platform, services, query, record);
  await lease.update(change.error ? { ...change, error: change.error.slice(0, LONGEST_ERROR) } : change);
  const pause = (change.leasedUntil ?? 0) - platform.clock.now();
  if (change.state) await tidy(platform, query, { ...record, ...change });
  else await sendQuery(platform, query, record.epoch, pause);
}

async function takeLease(
  platform: AwsPlatform,
  { query, epoch }: QueryMessage,
): Promise<Lease<QueryRecord> | undefined> {
  const stored = await readQuery(platform.records, query);
  if (!stored || stored.value.epoch > epoch) return undefined;
  const { value } = stored;
  const now = platform.clock.now();
  if (value.state !== 'running') return tidy(platform, query, value).then(() => undefined);
  if (value.leasedUntil > now)
    return sendQuery(platform, query, epoch, value.leasedUntil - now).then(() => undefined);

  const taken = { ...value, leasedUntil: now + platform.leaseMs, attempts: value.attempts + 1 };
  const lease = new Lease({ records: platform.records, partition: QUERIES, id: query }, stored, taken);
  // Sent first, so that the query goes on whenever this invocation dies. The next slice makes it stale.
  await sendQuery(platform, query, lease.record.epoch, platform.leaseMs);
  return (await lease.take()) ? lease : undefined;
}

async function attempt(
  platform: AwsPlatform,
  services: QueryServices,
  query: string,
  { deadline, attempts, error: lastError }: QueryRecord,
): Promise<Partial<QueryRecord>> {
  const now = platform.clock.now;
  if (now() > deadline) return { state: 'failed', error: overdue(deadline) };
  if (attempts > MOST_ATTEMPTS) {
    const cause = lastError ?? 'one of its steps needs more time or memory than the function has.';
    return { state: 'failed', error: `The query got nowhere in ${MOST_ATTEMPTS} tries: ${cause}` };
  }
  try {
    const { plan, network } = await readJson<QueryJob>(queryWork(platform, query), JOB_KEY);
    const outcome = await runPlan(plan, {
      ...services,
      ...(await ownHost(platform, query, services.signal)),
      network,
    });
    if (outcome.kind === 'paused')
      return { leasedUntil: 0, ...(outcome.progressed && { attempts: 0, error: undefined }) };
    const { rows, columns, metrics, report } = outcome;
    const table = await registerResult(platform.resources, query, columns);
    const result: QueryResult = { version: 1, table, rows, columns, metrics: { ...metrics }, report };
    await platform
      .objects(`${FOLDERS.results}${query}/`)
      .put(RESULT_KEY, Buffer.from(JSON.stringify(result, null, 2)));
    return { state: 'done', error: undefined };
  } catch (error) {
    if (error instanceof InputError || error instanceof QueryError)
      return { state: 'failed', error: error.message };
    services.notify?.(`The slice will be tried again: ${messageOf(error)}`);
    return { leasedUntil: now() + attempts * RETRY_MS, error: messageOf(error) };
  }
}

function overdue(deadline: number): string {
  return deadline ? "The query outlasted the stack's maxMinutes." : 'The query was stopped.';
}

function sqlChecks(platform: AwsPlatform, query: string, slice?: AbortSignal): SqlChecks {
  const checkDeadline = async (): Promise<void> => {
    const deadline = (await readQuery(platform.records, query))?.value.deadline ?? 0;
    if (platform.clock.now() > deadline) throw new InputError(overdue(deadline));
  };
  return {
    betweenPages: checkDeadline,
    async whileRunning(): Promise<void> {
      // Another try at SQL that outlasts a slice would only pay for the scan again.
      if (slice?.aborted) throw new InputError(`The SQL of fromSql took over ${SLICE_SECONDS / 60} minutes.`);
      await checkDeadline();
    },
  };
}

async function ownHost(
  platform: AwsPlatform,
  query: string,
  slice?: AbortSignal,
): Promise<Omit<QueryHost, keyof QueryServices | 'network'>> {
  const { secrets, namedSecrets = {} } = await readSecrets<QuerySecrets>(platform, 'queries', query);
  const folder = `${FOLDERS.results}${query}/`;
  const output = platform.objects(folder);
  return {
    clock: platform.clock,
    work: queryWork(platform, query, 'runner/'),
    cache: platform.objects(FOLDERS.pageCache),
    output,
    save: (key, bytes) =>
      output.put(key, bytes).then(() => `s3://${platform.resources.bucket}/${folder}${key}`),
    sql: (crawl, sql, from) => sqlRows(platform, { crawl, sql, from }, sqlChecks(platform, query, slice)),
    access: { secrets },
    secret: (name) => (Object.hasOwn(namedSecrets, name) ? namedSecrets[name] : undefined),
  };
}

async function tidy(
  platform: AwsPlatform,
  query: string,
  { file, state, error }: QueryRecord,
): Promise<void> {
  const work = queryWork(platform, query);
  const keys = (await Array.fromAsync(work.list(''))).map(({ key }) => key);
  if (keys.length === 0) return;
  if (state === 'failed') await platform.objects('').put(errorKey(file), Buffer.from(`${error}\n`));
  await forgetSecrets(platform, 'queries', query);
  await work.delete(keys);
}
