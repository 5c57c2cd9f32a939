import type { AwsPlatform } from '../../shared/hosts/aws/aws-platform.ts';
import type { QuerySecrets } from '../../shared/hosts/aws/query-drop.ts';
import { type QueryResult, RESULT_KEY, readQuery } from '../../shared/hosts/aws/query-record.ts';
import { readRows } from '../../shared/query/io/row-parts.ts';
import type { QueryPlan } from '../../shared/query/plan/plan.ts';
import type { NetworkSettings } from '../../shared/schema/settings.ts';
import { FOLDERS } from '../../shared/storage/aws/resources.ts';
import { submitFile } from './submission.ts';

export interface QuerySubmission extends QuerySecrets {
  plan: QueryPlan;
  /** Only what the user gave. */
  network?: Partial<NetworkSettings>;
}

export interface SubmittedQuery {
  id: string;
  /** In Athena, with its database. */
  table: string;
  columns: string[];
  metrics: QueryResult['metrics'];
  report: QueryResult['report'];
  rows: ReturnType<typeof readRows>;
}

const POLL_MS = 1000;

export async function submitQuery(
  platform: AwsPlatform,
  submission: QuerySubmission,
): Promise<SubmittedQuery> {
  const { plan, network, secrets, namedSecrets } = submission;
  const id = await submitFile(
    platform,
    FOLDERS.queries,
    'query.json',
    JSON.stringify({ plan, network, secrets, namedSecrets }),
  );
  console.error(`The stack is running ${id}, and goes on if you leave.`);
  for (;;) {
    const record = (await readQuery(platform.records, id))?.value;
    if (record?.state === 'failed') throw new Error(record.error);
    if (record?.state === 'done') break;
    await platform.clock.sleep(POLL_MS);
  }
  const output = platform.objects(`${FOLDERS.results}${id}/`);
  const { table, columns, metrics, report }: QueryResult = JSON.parse(
    new TextDecoder().decode(await output.get(RESULT_KEY)),
  );
  return { id, table, columns: columns.map(({ name }) => name), metrics, report, rows: readRows(output) };
}
