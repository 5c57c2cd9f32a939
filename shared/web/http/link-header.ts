const LINK = /<([^>]*)>((?:[^",<]|"[^"]*")*)/g;

/** The URL that a `Link` header gives for a relation such as `next` or `canonical` (RFC 8288). */
export function linkTarget(value: string, relation: string, base: string | undefined): string | undefined {
  for (const [, target = '', parameters = ''] of value.matchAll(LINK)) {
    const relations = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))/i.exec(parameters)?.slice(1).join('') ?? '';
    if (relations.toLowerCase().split(/\s+/).includes(relation.toLowerCase()))
      return URL.parse(target, base)?.href;
  }
  return undefined;
}
