import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { select } from 'cheerio-select';
import { isTag, isText } from 'domhandler';
import { type AnyNode, breaksWords, type Document, parseHtml, walk } from '../../shared/page/dom/dom.ts';
import { domainOf, normalizeUrl } from '../../shared/web/urls.ts';
import { readSavedPage, type SavedPage } from './saved-pages.ts';

export interface LabelledPage extends SavedPage {
  /** Pages of one domain are trained on, or scored, together. */
  domain: string;
  /** The benchmark's own class of the page, or the name of its site. */
  kind: string;
  /** Undefined for a page of a site that its selector does not match exactly once. */
  truth: string | undefined;
}

/** A site in a folder. `content`, less `except`, selects its true main text. */
export interface Site {
  name: string;
  root: string;
  start?: string;
  content: string;
  except?: string;
}

export const BENCHMARKS = ['wcxb', 'zyte-articles'] as const;
export type Benchmark = (typeof BENCHMARKS)[number];

function readJson<T>(...path: string[]): T {
  return JSON.parse(readFileSync(join(...path), 'utf8'));
}

interface WcxbLabel {
  url?: string;
  ground_truth: { main_content?: string };
  _internal: { page_type: { primary: string } };
}

function* labelsOf(
  data: string,
  set: Benchmark,
): Generator<{ id: string; url?: string; kind: string; truth: string }> {
  if (set === 'zyte-articles') {
    const labels = readJson<Record<string, { articleBody: string; url: string }>>(
      data,
      set,
      'ground-truth.json',
    );
    for (const [id, { articleBody, url }] of Object.entries(labels))
      yield { id, url, kind: 'article', truth: articleBody };
    return;
  }
  for (const name of readdirSync(join(data, set, 'ground-truth')).sort()) {
    const label = readJson<WcxbLabel>(data, set, 'ground-truth', name);
    const truth = label.ground_truth.main_content ?? '';
    yield { id: name.replace('.json', ''), url: label.url, kind: label._internal.page_type.primary, truth };
  }
}

export function* benchmarkPages(data: string, set: Benchmark): Generator<LabelledPage> {
  for (const { id, kind, truth, ...label } of labelsOf(data, set)) {
    const url = normalizeUrl(label.url ?? '') ?? `http://page-${id}/`;
    const html = readFileSync(join(data, set, 'html', `${id}.html`), 'utf8');
    yield {
      url,
      domain: domainOf(new URL(url).hostname),
      kind,
      html,
      dom: parseHtml(html),
      root: join(data, set),
      truth,
    };
  }
}

/** Sites by name, with their roots under `folder`. */
export function sitesOf(list: Record<string, Omit<Site, 'name'>>, folder: string): Site[] {
  return Object.entries(list).map(([name, site]) => ({ ...site, name, root: join(folder, site.root) }));
}

export function readSites(data: string): Site[] {
  return sitesOf(readJson(data, 'sites.json'), join(data, 'sites'));
}

function truthOf(dom: Document, { content, except }: Site): string | undefined {
  // cheerio-select is typed against an older domhandler, whose nodes have the same shape.
  const find = (selector: string): AnyNode[] => select(selector, dom as never) as never;
  const [root, ...others] = find(content);
  if (!root || others.length > 0) return undefined;
  const excepted = new Set(find(except ? `script, style, ${except}` : 'script, style'));
  let text = '';
  const separate = (node: AnyNode): void => {
    if (isTag(node) && breaksWords(node)) text += ' ';
  };
  const enter = (node: AnyNode): boolean => {
    if (isText(node)) text += node.data;
    separate(node);
    return !excepted.has(node);
  };
  walk(root, enter, separate);
  return text;
}

export async function* sitePages(site: Site, paths: string[]): AsyncGenerator<LabelledPage> {
  for (const path of paths) {
    const page = await readSavedPage(site.root, path);
    yield { ...page, domain: site.name, kind: site.name, truth: truthOf(page.dom, site) };
  }
}
