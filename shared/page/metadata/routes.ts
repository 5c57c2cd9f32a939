/** The `#/` and `#!` routes by which scripted sites name their pages. */
import { isTag } from 'domhandler';
import type { Element } from '../dom/dom.ts';

const ROUTE = /#[/!]/;

export function hasRoute(href: string): boolean {
  return ROUTE.test(href.slice(href.indexOf('#'), href.indexOf('#') + 2));
}

/**
 * The parameter by which a route points to a heading, when the link is that heading's own, as in
 * `<h2 id="usage"><a href="#/install?id=usage">`. The fragment is taken, so such sites put the anchor in a query.
 */
export function anchorParameter(link: Element, href: string): string | undefined {
  const heading = [link.parent, link.parent?.parent].find(
    (node) => node && isTag(node) && /^h\d$/.test(node.name),
  );
  const ids = [heading && isTag(heading) ? heading.attribs.id : undefined, heading && link.attribs.id];
  const query = new URLSearchParams(/#.*?\?([^#]*)/s.exec(href)?.[1]);
  return [...query].find(([, value]) => ids.includes(value))?.[0];
}

export function withoutParameter(href: string, name: string): string {
  return href.replace(/(#.*?)\?([^#]*)/s, (_, route: string, query: string) => {
    const kept = query.split('&').filter((pair) => !pair.startsWith(`${name}=`));
    return kept.length > 0 ? `${route}?${kept.join('&')}` : route;
  });
}
