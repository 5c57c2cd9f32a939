import { createWriteStream } from 'node:fs';
import { dirname } from 'node:path';
import { finished } from 'node:stream/promises';
import { InputError } from '../shared/errors.ts';
import { type RunOptions, runQuery } from '../shared/hosts/local/local-query.ts';
import { loadExtensions } from '../shared/hosts/local/user-module.ts';
import { type Metrics, noMetrics } from '../shared/query/actions/host.ts';
import { lossesSince } from '../shared/query/checks/changes.ts';
import { resultError } from '../shared/query/checks/result-check.ts';
import {
  type FileFormat,
  formatByName,
  profileOfFile,
  replaceFile,
  writeRowFile,
} from '../shared/query/io/row-files.ts';
import { assumedColumns, checkPlan } from '../shared/query/language/plan-check.ts';
import { extensionsOf } from '../shared/query/plan/extensions.ts';
import { parsePlan, type QueryPlan, type Row } from '../shared/query/plan/plan.ts';
import { secretNames } from '../shared/query/plan/plan-walks.ts';
import { querySettings } from '../shared/query/plan/settings.ts';
import { networkSettings, validate } from '../shared/schema/settings.ts';
import { secretsSchema } from '../shared/web/http/secrets.ts';
import { catchInterruption } from './interruption.ts';
import { loadPlan } from './query-file.ts';
import { reportLines, summaryOf } from './query-summary.ts';
import { writeRows } from './row-output.ts';
import { givenSettings } from './setting-flags.ts';
import type { QuerySubmission } from './stack/stack-query.ts';

export type QueryFlags = Omit<RunOptions, 'extensions'> & {
  format?: FileFormat | 'table';
  out?: string;
  explain?: boolean;
  stack?: string;
  extensions?: string;
};

interface Result {
  columns: string[];
  rows: AsyncIterable<Row>;
}

const PROGRESS_MS = 10_000;

export async function runQueryFile(file: string, flags: QueryFlags): Promise<void> {
  const format = flags.format ?? (flags.out ? formatByName(flags.out) : 'table');
  if (format === 'parquet' && !flags.out) throw new InputError('--format parquet needs --out.');
  validate(querySettings, givenSettings(flags, querySettings), 'flags');
  validate(networkSettings, givenSettings(flags, networkSettings), 'flags');
  const secrets = validate(secretsSchema, { proxy: flags.proxy }, 'flags');
  const loaded = await loadPlan(file);
  const plan = { ...loaded, settings: { ...loaded.settings, ...givenSettings(flags, querySettings) } };
  const extensions = flags.extensions ? await loadExtensions(flags.extensions) : undefined;

  if (flags.explain)
    return console.log(
      JSON.stringify(
        checked(plan, extensions, () => 'unread'),
        null,
        2,
      ),
    );
  const { stack, out } = flags;
  const replaces = out === undefined || format === 'table' ? undefined : { path: out, format };
  if (!stack) {
    const options = { ...flags, extensions, replaces, baseDir: dirname(file) };
    return runHere(plan, options, (run) => deliver(run, format, out));
  }
  const sent = checked(plan, extensions, (name) => process.env[name]);
  const namedSecrets = Object.fromEntries(secretNames(sent).map((name) => [name, process.env[name] ?? '']));
  const submission = { plan: sent, network: givenSettings(flags, networkSettings), secrets, namedSecrets };
  await deliver(() => runOnStack(stack, submission, replaces), format, out);
}

/** The stack holds a result to its last good run. Only this machine has the file that the rows replace. */
async function runOnStack(
  name: string,
  submission: QuerySubmission,
  replaces: RunOptions['replaces'],
): Promise<Result> {
  const { openStack } = await import('./stack/stack.ts');
  const {
    table,
    columns,
    rows,
    report,
    metrics: counts,
  } = await (await openStack(name)).submitQuery(submission);
  const metrics = { ...noMetrics(), ...counts };
  for (const warning of report.warnings) console.error(`sitefold: ${warning.replace(/\p{Cc}/gu, ' ')}`);
  console.error(
    [`${summaryOf(metrics)} The table in Athena is ${table}.`, ...reportLines(report)].join('\n'),
  );
  const { plan } = submission;
  const earlier =
    replaces && !plan.settings.acceptChange && (await profileOfFile(replaces.path, replaces.format));
  const isLimited = plan.clauses.some((clause) => clause.clause === 'limit' && clause.count === report.rows);
  const losses = earlier ? lossesSince(earlier, report, plan, isLimited) : [];
  if (losses.length > 0) throw resultError(losses);
  return { columns, rows: unlessAllRefused(rows, metrics) };
}

/** All the checks that need no source to be read. */
function checked(
  given: QueryPlan,
  module: object | undefined,
  secret: (name: string) => string | undefined,
): QueryPlan {
  const plan = parsePlan(given);
  const context = { extensions: extensionsOf(given, module), secret };
  const rows = plan.from.source === 'rows' ? plan.from.rows : [];
  checkPlan(
    plan,
    rows.length > 0 ? [...new Set(rows.flatMap(Object.keys))] : assumedColumns(plan, context),
    context,
  );
  return plan;
}

async function runHere(
  plan: QueryPlan,
  options: RunOptions,
  consume: (run: () => Promise<Result>) => Promise<void>,
): Promise<void> {
  using interruption = catchInterruption('Committing.', new Error('Interrupted. The same command resumes.'));
  const run = runQuery(plan, { ...options, signal: interruption.signal });
  const progress = setInterval(() => console.error(`So far: ${summaryOf(run.metrics)}`), PROGRESS_MS);
  try {
    await consume(async () => ({ columns: await run.columns(), rows: unlessAllRefused(run, run.metrics) }));
  } finally {
    clearInterval(progress);
    await run.close();
  }
  console.error([summaryOf(run.metrics), ...(run.report ? reportLines(run.report) : [])].join('\n'));
}

/** Fails as the rows end, which is before they take the place of an earlier file. */
async function* unlessAllRefused(rows: AsyncIterable<Row>, metrics: Metrics): AsyncIterable<Row> {
  yield* rows;
  const { refusals, pagesFromWeb, pagesFromCache } = metrics;
  if (refusals > 0 && pagesFromWeb + pagesFromCache === 0) throw new Error('Every request was refused.');
}

/** The file is tried before the query starts, and replaced only when the query has succeeded. */
async function deliver(
  run: () => Promise<Result>,
  format: FileFormat | 'table',
  out: string | undefined,
): Promise<void> {
  if (out === undefined) {
    const { rows, columns } = await run();
    return void (await writeRows(rows, columns, format as Exclude<typeof format, 'parquet'>, process.stdout));
  }
  await replaceFile(out, async (draft) => {
    const { rows, columns } = await run();
    if (format !== 'table') return writeRowFile(rows, columns, draft, format);
    const stream = createWriteStream(draft);
    await writeRows(rows, columns, format, stream);
    await finished(stream.end());
  });
}
