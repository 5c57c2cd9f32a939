import { MissingObjectError } from '../../storage/interfaces.ts';
import type { QueryHost } from '../actions/host.ts';
import { QueryError } from '../plan/errors.ts';
import type { QueryPlan } from '../plan/plan.ts';
import type { Profile } from '../plan/profile.ts';
import { digestOf } from '../values/documents.ts';
import { lossesSince } from './changes.ts';
import type { Findings } from './findings.ts';
import { unmatchedClauses } from './unmatched.ts';

const PROFILE_VERSION = 1;

export interface FinishedRun {
  plan: QueryPlan;
  findings: Findings;
  /** Stands for the run's secrets, since each account has its own rows. */
  account: string;
  /** Whether a limit ended the run before its rows did. */
  isLimited: boolean;
}

/** Throws for a result that looks broken. Otherwise it becomes the last good run, for the next to be held to. */
export async function checkResult(run: FinishedRun, host: QueryHost): Promise<void> {
  const { plan, findings, account, isLimited } = run;
  const { acceptChange, asOf } = plan.settings;
  const key = `profiles/${digestOf(JSON.stringify([plan.from, plan.clauses, account]))}.json`;
  const faults: string[] = [];
  const gaps = (findings.gaps ?? []).map((message) => ({ message, isMistake: true }));
  for (const { message, isMistake } of [...gaps, ...unmatchedClauses(plan, findings)]) {
    if (isMistake && !isLimited && !acceptChange) faults.push(message);
    else host.notify?.(message);
  }
  if (faults.length === 0 && !acceptChange) {
    const profiles = await earlierProfiles(host, asOf === undefined ? key : undefined);
    faults.push(
      ...(profiles.map((each) => lossesSince(each, findings, plan, isLimited)).find(([first]) => first) ??
        []),
    );
  }
  if (faults.length > 0) throw resultError(faults);
  if (asOf !== undefined) return;
  const { rows, filled, sourceRows } = findings;
  await host.cache.put(
    key,
    Buffer.from(JSON.stringify({ version: PROFILE_VERSION, rows, filled, sourceRows })),
  );
}

export function resultError(faults: string[]): QueryError {
  return new QueryError(`${faults.join('; ')}. If that is right, run again with --accept-change.`);
}

/** The file that is about to be replaced counts too: the cache may be gone, or the query edited. */
async function earlierProfiles(host: QueryHost, key: string | undefined): Promise<Profile[]> {
  const [stored, replaced] = await Promise.all([
    key ? storedProfile(host, key) : undefined,
    host.replacedProfile?.(),
  ]);
  if (stored && replaced?.rows === stored.rows) replaced.sourceRows = stored.sourceRows;
  return [stored ?? [], replaced ?? []].flat();
}

async function storedProfile({ cache }: QueryHost, key: string): Promise<Profile | undefined> {
  try {
    const stored = JSON.parse(Buffer.from(await cache.get(key)).toString());
    return stored.version === PROFILE_VERSION ? stored : undefined;
  } catch (error) {
    if (error instanceof MissingObjectError) return undefined;
    throw error;
  }
}
