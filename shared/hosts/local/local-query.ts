import { join, resolve } from 'node:path';
import type { z } from 'zod';
import type { Chromium } from '../../browser/launch/chromium.ts';
import { InputError } from '../../errors.ts';
import type { ChainReply, ChainRequest } from '../../query/actions/browser-call.ts';
import { type Metrics, noMetrics, type QueryHost } from '../../query/actions/host.ts';
import type { QueryReport } from '../../query/checks/findings.ts';
import { accountOf } from '../../query/io/redaction.ts';
import {
  type FileFormat,
  formatByName,
  profileOfFile,
  replaceFile,
  writeRowFile,
} from '../../query/io/row-files.ts';
import { readRows } from '../../query/io/row-parts.ts';
import type { Query } from '../../query/language/query.ts';
import { statedSites } from '../../query/language/stated-sites.ts';
import { QueryError } from '../../query/plan/errors.ts';
import { extensionsOf } from '../../query/plan/extensions.ts';
import { parsePlan, type QueryPlan, type Row } from '../../query/plan/plan.ts';
import { type QuerySettings, querySettings } from '../../query/plan/settings.ts';
import { runSlice } from '../../query/runtime/runner.ts';
import { networkSettings, validate } from '../../schema/settings.ts';
import { systemClock } from '../../storage/clock.ts';
import { FileObjects } from '../../storage/local/file-objects.ts';
import { querySecretsSchema, type Secrets, secretsSchema } from '../../web/http/secrets.ts';
import { claimRun } from './local-query-runs.ts';
import { collectionRows, readLocation, sourceStamp } from './local-query-sources.ts';

export interface RunOptions extends z.input<typeof networkSettings>, Partial<QuerySettings>, Secrets {
  /** Holds the page cache, unfinished runs and the pages of failures. `.sitefold` by default. */
  cacheDir?: string;
  /** Where `savePages` writes. `pages` by default. */
  pagesDir?: string;
  /** What the query's paths are relative to. The working directory by default. */
  baseDir?: string;
  /** Starts again, where an unfinished run would be resumed. */
  restart?: boolean;
  /** Resumes an unfinished run however old its rows are. */
  resume?: boolean;
  /** A file of earlier rows, which the result must not fall far short of. `writeTo` sets it. */
  replaces?: { path: string; format: FileFormat };
  /** Values for `secret(name)`, ahead of the environment. */
  secrets?: Record<string, string>;
  /** A module, or any object, that holds the functions and actions that a JSON plan names. */
  extensions?: object;
  /** The metrics of another run, which this one then adds to. */
  metrics?: Metrics;
  /** Gets warnings, which otherwise go to standard error. */
  onNotice?(message: string): void;
  /** Stops the run at a point that the next one resumes from. */
  signal?: AbortSignal;
}

/** A query's rows, which can be read once. */
export interface QueryRun<T> extends AsyncIterable<T> {
  /** Kept up to date while the query runs. */
  readonly metrics: Metrics;
  /** How full each column is, and what could not be converted. It is there once the rows have ended. */
  readonly report: QueryReport | undefined;
  /** Reads the source and checks the plan, and makes no request. */
  columns(): Promise<string[]>;
  /** The format is by default that of the file's extension. */
  writeTo(path: string, format?: FileFormat): Promise<void>;
  /** Frees a run whose rows are not going to be read. */
  close(): Promise<void>;
}

/** Runs a query on this machine. A run that was killed is resumed, and gives all its rows from the first. */
export function runQuery<T = Row>(query: Query<T> | QueryPlan, given: RunOptions = {}): QueryRun<T> {
  const options = { ...given };
  const metrics = options.metrics ?? noMetrics();
  let report: QueryReport | undefined;
  const items = columnsThenRows('plan' in query ? query.plan : query, options, metrics, (last) => {
    report = last;
  });
  let names: Promise<string[]> | undefined;
  const columns = (): Promise<string[]> => {
    names ??= items.next().then(({ value }) => value as string[]);
    return names;
  };
  async function* rows(): AsyncGenerator<Row> {
    await columns();
    for await (const batch of items) yield* batch as Row[];
  }
  const close = async (): Promise<void> => void (await items.return(undefined));
  return {
    metrics,
    get report(): QueryReport | undefined {
      return report;
    },
    columns,
    close,
    async writeTo(path: string, format = formatByName(path)): Promise<void> {
      options.replaces = { path, format };
      await replaceFile(path, async (draft) => writeRowFile(rows(), await columns(), draft, format)).finally(
        close,
      );
    },
    [Symbol.asyncIterator]: () => rows() as AsyncGenerator<T>,
  };
}

async function* columnsThenRows(
  given: QueryPlan,
  options: RunOptions,
  total: Metrics,
  onReport: (report: QueryReport) => void,
): AsyncGenerator<string[] | Row[]> {
  const { cacheDir = '.sitefold', baseDir = '.', restart } = options;
  const settings = { ...given.settings, ...pick(options, querySettings) };
  const plan = parsePlan({ ...given, settings });
  const extensions = extensionsOf(given, options.extensions);
  const code = [
    ...extensions.functions.values(),
    ...[...extensions.actions.values()].map((action) => action.code),
  ].map(String);
  const circumstances = [
    code,
    resolve(baseDir),
    options.pagesDir,
    options.network,
    accountOf(plan, keysOf(plan, options)),
    await sourceStamp(plan.from, baseDir),
  ];
  await using state = await claimRun(resolve(cacheDir), plan, circumstances, restart);
  await using host = localHost(plan, { ...options, cacheDir, baseDir }, state.folder, extensions);
  host.replacedProfile = async () =>
    options.replaces && profileOfFile(options.replaces.path, options.replaces.format);

  let own = noMetrics();
  const counted = noMetrics();
  const count = (): void => {
    for (const name of Object.keys(own) as (keyof Metrics)[]) total[name] += own[name] - counted[name];
    Object.assign(counted, own);
  };
  try {
    for await (const event of runSlice(plan, host)) {
      count();
      if (event.kind === 'rows') yield event.rows;
      else if (event.kind === 'paused') options.signal?.throwIfAborted();
      else if (event.kind === 'done') onReport(event.report);
      else {
        own = event.metrics;
        if (own.rows + own.pagesFromWeb > 0) host.notify?.(`resuming after ${own.rows} rows`);
        yield event.columns;
        for await (const row of readRows(host.output, event.parts)) yield [row];
      }
    }
  } catch (error) {
    state.isKept = error instanceof QueryError ? error.isResumable : !(error instanceof InputError);
    throw error;
  } finally {
    count();
  }
}

function pick(options: object, schema: z.ZodObject): object {
  return Object.fromEntries(
    Object.entries(options).filter(([name, value]) => name in schema.shape && value !== undefined),
  );
}

function keysOf(plan: QueryPlan, options: RunOptions): Pick<QueryHost, 'access' | 'secret'> {
  return {
    access: {
      trustedSites: statedSites(plan),
      secrets: validate(querySecretsSchema, pick(options, secretsSchema), 'options'),
    },
    secret: (name) => options.secrets?.[name] ?? process.env[name],
  };
}

function localHost(
  plan: QueryPlan,
  options: RunOptions & { cacheDir: string; baseDir: string },
  folder: string,
  extensions: QueryHost['extensions'],
): QueryHost & AsyncDisposable {
  const {
    cacheDir,
    baseDir,
    pagesDir = 'pages',
    onNotice = (message: string) => console.error(`sitefold: ${message}`),
  } = options;
  let chromium: Chromium | undefined;
  let isClosed = false;
  return {
    clock: systemClock,
    work: new FileObjects(join(folder, 'work')),
    output: new FileObjects(join(folder, 'output')),
    cache: new FileObjects(join(cacheDir, 'cache')),
    async save(key: string, bytes: Uint8Array): Promise<string> {
      const [root, name] = key.startsWith('pages/')
        ? [pagesDir, key.slice('pages/'.length)]
        : [cacheDir, key];
      await new FileObjects(root).put(name, bytes);
      return join(root, name);
    },
    network: validate(networkSettings, pick(options, networkSettings), 'options'),
    ...keysOf(plan, options),
    async browser(request: ChainRequest): Promise<ChainReply> {
      const [browser, { runBrowserChain }] = await Promise.all([
        import('../../browser/launch/chromium.ts'),
        import('../../query/actions/browser-chain.ts'),
      ]);
      if (isClosed) throw new Error('The query has ended.');
      chromium ??= new browser.Chromium();
      return runBrowserChain(chromium, request, extensions);
    },
    readLocation: (location) => readLocation(location, resolve(baseDir)),
    sql: (collection, query) => collectionRows(resolve(baseDir, collection), query),
    extensions,
    dropsOldRuns: !options.resume,
    notify: (message) => onNotice(message.replace(/\p{Cc}/gu, ' ')),
    signal: options.signal,
    async [Symbol.asyncDispose](): Promise<void> {
      isClosed = true;
      await chromium?.close();
    },
  };
}
