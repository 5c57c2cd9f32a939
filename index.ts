/** The library. What is exported here keeps working in every later release. */
import { z } from 'zod';
import type { FolderOptions } from './shared/hosts/local/crawl-options.ts';
import { buildLocally, type CrawlSummary, crawlLocally } from './shared/hosts/local/local-crawl.ts';
import { type ExtractedPage, extractLocally } from './shared/hosts/local/local-extract.ts';
import { gatherJob } from './shared/hosts/local/local-job.ts';
import type { Manifest } from './shared/schema/manifest.ts';
import { type SettingsInput, validate } from './shared/schema/settings.ts';
import { type Secrets, secretsSchema } from './shared/web/http/secrets.ts';

export { type Collection, openCollection, type Row, type Rows } from './shared/collection/reader.ts';
export { InputError } from './shared/errors.ts';
export { defineExtractor, type Extractor } from './shared/page/extractors/extractor.ts';
export type { Page, PageBlock, PageElement } from './shared/page/extractors/page.ts';
export type { ExtractedPage, Manifest, SettingsInput as Settings };

export interface BuildOptions
  extends SettingsInput,
    Pick<FolderOptions, 'out' | 'workers' | 'signal' | 'extensions'> {
  /** Told of each URL as its outcome becomes known. */
  onOutcome?(url: string, outcome: string): void;
}

export interface CrawlOptions extends BuildOptions, Secrets {
  /** The folder of an earlier collection to refresh. */
  since?: string;
}

export interface ExtractOptions
  extends SettingsInput,
    Pick<Secrets, 'proxy'>,
    Pick<FolderOptions, 'extensions'> {
  /** Where a saved page came from, for its links. */
  url?: string;
}

/** Checked here for callers without types. The settings are checked where they are used. */
const runSchema = z.object(
  {
    out: z.string('expected a folder for the collection').min(1),
    workers: z.int().min(1).optional(),
    extensions: z.string('expected the path of a file').optional(),
  },
  'expected an object with `out`, a folder for the collection',
);

/**
 * Crawls from URLs, host names, seed files or job files, and publishes a collection. `skipped` names the lines
 * that were no seed. When the signal aborts, the call commits and rejects; the same call resumes.
 */
export async function crawl(
  seeds: string | readonly string[],
  options: CrawlOptions,
): Promise<{ manifest: Manifest; skipped: string[] }> {
  validate(runSchema, options, 'options');
  const { out, workers, signal, onOutcome, extensions, since, proxy, credentials, ...settings } = options;
  const job = gatherJob([seeds].flat());
  const secrets = {
    proxy: proxy ?? job.secrets.proxy,
    credentials: { ...job.secrets.credentials, ...credentials },
  };
  const summary = await crawlLocally({
    out,
    workers,
    signal,
    onOutcome,
    extensions,
    seeds: job.seeds,
    since: since ?? job.since,
    settings: { ...job.settings, ...settings },
    secrets: validate(secretsSchema, secrets, 'options'),
  });
  return { manifest: published(summary, signal), skipped: job.problems };
}

/** Publishes a collection from WARC files, folders of them or earlier collections, with no network. */
export async function build(
  sources: string | readonly string[],
  options: BuildOptions,
): Promise<{ manifest: Manifest }> {
  validate(runSchema, options, 'options');
  const { out, workers, signal, onOutcome, extensions, ...settings } = options;
  const summary = await buildLocally({
    sources: [sources].flat(),
    out,
    workers,
    signal,
    onOutcome,
    extensions,
    settings,
  });
  return { manifest: published(summary, signal) };
}

/** Everything that a crawl would record of one URL or saved file. */
export function extract(
  page: string,
  { url, proxy, extensions, ...settings }: ExtractOptions = {},
): Promise<ExtractedPage> {
  return extractLocally(page, { url, proxy, extensions, settings });
}

function published({ manifest }: CrawlSummary, signal: AbortSignal | undefined): Manifest {
  if (!manifest) throw signal?.reason;
  return manifest;
}
