import { select } from 'cheerio-select';
import { isTag, isText } from 'domhandler';
import { type AnyNode, breaksWords, type Document, walk } from '../../shared/page/dom/dom.ts';
import { readSavedPage, type SavedPage } from './saved-pages.ts';
import type { Site } from './sites.ts';

export interface LabelledPage extends SavedPage {
  /** A name such as `python`. Pages of one domain are trained on, or scored, together. */
  domain: string;
  /** Such as `article` or `product`. */
  kind: string;
  /** Undefined for a page of a site that its selector does not match exactly once. */
  truth: string | undefined;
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
    yield { ...page, domain: site.name, kind: site.kind ?? 'documentation', truth: truthOf(page.dom, site) };
  }
}
