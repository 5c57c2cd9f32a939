import { linkTarget } from '../../web/http/link-header.ts';
import type { PageOrigin } from './values.ts';

export function headerOf({ headers = [] }: Partial<PageOrigin>, name: string): string | undefined {
  const values = headers.filter(([each]) => each.toLowerCase() === name.toLowerCase());
  return values.length > 0 ? values.map(([, value]) => value).join(', ') : undefined;
}

export function linkedFrom(page: Partial<PageOrigin>, relation: string): string | undefined {
  return linkTarget(headerOf(page, 'link') ?? '', relation, page.base ?? page.uri);
}
