import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { domainOf, normalizeUrl } from '../../shared/web/urls.ts';
import type { LabelledPage } from './labelled-pages.ts';

export const BENCHMARKS = ['wcxb', 'zyte-articles', 'readability-pages'] as const;
export type Benchmark = (typeof BENCHMARKS)[number];

/** What a benchmark says of a page beside its main text. */
export interface Credits {
  author?: string | null;
  publishedAt?: string | null;
}

export interface BenchmarkPage extends LabelledPage, Credits {
  id: string;
  truth: string;
}

interface Label extends Credits {
  id: string;
  file: string;
  url?: string;
  /** For a page whose address is not known. */
  domain?: string;
  kind: string;
  truth: string;
}

interface WcxbLabel {
  url?: string;
  ground_truth: { main_content?: string; author?: string; publish_date?: string };
  _internal: { page_type: { primary: string } };
}

function readJson<T>(...path: string[]): T {
  return JSON.parse(readFileSync(join(...path), 'utf8'));
}

function* wcxbLabels(folder: string): Generator<Label> {
  for (const name of readdirSync(join(folder, 'ground-truth')).sort()) {
    const { url, ground_truth: label, _internal } = readJson<WcxbLabel>(folder, 'ground-truth', name);
    const id = name.replace('.json', '');
    yield {
      id,
      file: `html/${id}.html`,
      url,
      kind: _internal.page_type.primary,
      truth: label.main_content ?? '',
      author: label.author,
      publishedAt: label.publish_date,
    };
  }
}

function* zyteLabels(folder: string): Generator<Label> {
  const labels = readJson<Record<string, { articleBody: string; url: string }>>(folder, 'ground-truth.json');
  for (const [id, { articleBody, url }] of Object.entries(labels)) {
    yield { id, file: `html/${id}.html`, url, kind: 'article', truth: articleBody };
  }
}

function* readabilityLabels(folder: string): Generator<Label> {
  const pages = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const id of pages.map(({ name }) => name).sort()) {
    const expected = parseHtml(readFileSync(join(folder, id, 'expected.html'), 'utf8'));
    const label = readJson<{ byline?: string; publishedTime?: string }>(folder, id, 'expected-metadata.json');
    yield {
      id,
      file: `${id}/source.html`,
      // `nytimes-3` is of one domain with `nytimes-1`, and with nytimes.com in the other sets.
      domain: id.split('-')[0],
      kind: 'article',
      truth: textOf(expected),
      author: label.byline,
      publishedAt: label.publishedTime,
    };
  }
}

const LABELS: Record<Benchmark, (folder: string) => Iterable<Label>> = {
  wcxb: wcxbLabels,
  'zyte-articles': zyteLabels,
  'readability-pages': readabilityLabels,
};

export function* benchmarkPages(data: string, set: Benchmark): Generator<BenchmarkPage> {
  const root = join(data, set);
  for (const { file, ...label } of LABELS[set](root)) {
    const url = normalizeUrl(label.url ?? '') ?? `http://page-${label.id}/`;
    const domain = label.domain ?? (domainOf(new URL(url).hostname).split('.')[0] as string);
    const html = readFileSync(join(root, file), 'utf8');
    yield { ...label, url, domain, html, dom: parseHtml(html), root };
  }
}
