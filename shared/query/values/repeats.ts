import { digestOf } from './documents.ts';
import { MarkupNode } from './markup-node.ts';
import type { PageNode } from './values.ts';

export function withoutNumbers(uri: string): string {
  return uri.replace(/\d+/g, '0');
}

/** Equal for pages that show the same, even when their links to other page numbers differ. */
export function contentSignature(node: PageNode): string {
  if (!(node instanceof MarkupNode)) return digestOf(node.code() ?? '');
  const own = withoutNumbers(node.page.base ?? node.page.uri);
  const targets = node
    .findAll('a[href], img[src]')
    .map((element) => element.link('href') ?? element.link('src') ?? '');
  return digestOf(JSON.stringify([node.text(), targets.filter((target) => withoutNumbers(target) !== own)]));
}
