import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { select } from 'cheerio-select';
import { isTag, isText } from 'domhandler';
import { type AnyNode, breaksWords, type Document, walk } from '../../shared/page/dom/dom.ts';
import { readSavedPage, type SavedPage } from './saved-pages.ts';

export interface LabelledPage extends SavedPage {
  /** A name such as `python`. Pages of one domain are trained on, or scored, together. */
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

/** Sites by name, with their roots under `folder`. */
export function sitesOf(list: Record<string, Omit<Site, 'name'>>, folder: string): Site[] {
  return Object.entries(list).map(([name, site]) => ({ ...site, name, root: join(folder, site.root) }));
}

export function readSites(data: string): Site[] {
  return sitesOf(JSON.parse(readFileSync(join(data, 'sites.json'), 'utf8')), join(data, 'sites'));
}

export function truthOf(
  dom: Document,
  { content, except }: Pick<Site, 'content' | 'except'>,
): string | undefined {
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
