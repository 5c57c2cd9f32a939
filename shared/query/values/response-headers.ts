import type { PageOrigin } from './values.ts';

const LINK = /<([^>]*)>((?:[^",<]|"[^"]*")*)/g;

export function headerOf({ headers = [] }: Partial<PageOrigin>, name: string): string | undefined {
  const values = headers.filter(([each]) => each.toLowerCase() === name.toLowerCase());
  return values.length > 0 ? values.map(([, value]) => value).join(', ') : undefined;
}

/** The URL that the `Link` header gives for a relation such as `next` (RFC 8288). */
export function linkedFrom(page: Partial<PageOrigin>, relation: string): string | undefined {
  for (const [, target = '', parameters = ''] of headerOf(page, 'link')?.matchAll(LINK) ?? []) {
    const relations = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))/i.exec(parameters)?.slice(1).join('') ?? '';
    if (relations.toLowerCase().split(/\s+/).includes(relation.toLowerCase()))
      return URL.parse(target, page.base ?? page.uri)?.href;
  }
  return undefined;
}
