import { type Exchange, header, headerValues } from '../http/exchange.ts';
import { PRODUCT_TOKEN } from '../user-agent.ts';
import { userText } from '../user-text.ts';
import { matchesPattern, matchTarget, normalizePattern } from './path-patterns.ts';

export interface Directives {
  noindex: boolean;
  nofollow: boolean;
  optOuts: ('noai' | 'noimageai' | 'tdm')[];
}

/** The rules of a site's /.well-known/tdmrep.json, in the file's order. */
export type TdmRules = { pattern: string; reserved: boolean }[];

interface Meta {
  name: string;
  content: string;
}

/** Directives that take a value after a colon, where any other word would name an agent. */
const VALUED = /^(max-[a-z-]+|unavailable_after)$/;
const MAX_TDM_BYTES = 512 << 10;

/**
 * What a page asks of robots. `siteReserved` is `isTdmReserved` for its URL: in TDMRep a header overrides
 * the site's file, and a meta tag overrides both.
 */
export function robotsDirectives(
  exchange: Pick<Exchange, 'headers'>,
  metas: Meta[],
  siteReserved = false,
): Directives {
  const contents = (...names: string[]): string[] =>
    metas.filter(({ name }) => names.includes(name.trim().toLowerCase())).map(({ content }) => content);
  const words = new Set(
    [...headerValues(exchange, 'x-robots-tag'), ...contents('robots', PRODUCT_TOKEN)].flatMap(wordsForUs),
  );
  const reservation = [...contents('tdm-reservation'), header(exchange, 'tdm-reservation')]
    .map((value) => value?.trim())
    .find((value) => value === '0' || value === '1');
  const optOuts: Directives['optOuts'] = (['noai', 'noimageai'] as const).filter((word) => words.has(word));
  if (reservation === undefined ? siteReserved : reservation === '1') optOuts.push('tdm');
  return {
    noindex: words.has('noindex') || words.has('none'),
    nofollow: words.has('nofollow') || words.has('none'),
    optOuts,
  };
}

/** In "noarchive, otherbot: noindex, nofollow" the agent holds until the next one is named. */
function wordsForUs(value: string): string[] {
  let isForUs = true;
  return value
    .toLowerCase()
    .split(/[,;]/)
    .flatMap((part) => {
      const [, prefix, rest = part] = /^\s*([a-z*][\w.-]*)\s*:(.*)/s.exec(part) ?? [];
      if (prefix !== undefined && VALUED.test(prefix)) return [];
      if (prefix !== undefined) isForUs = [PRODUCT_TOKEN, 'robots', '*'].includes(prefix);
      return isForUs && !rest.includes(':') ? rest.split(/\s+/) : [];
    });
}

/** A file that is not a JSON list, such as a site's page for missing URLs, reserves nothing. */
export function parseTdmRep(bytes: Uint8Array): TdmRules {
  let entries: unknown;
  try {
    entries = JSON.parse(userText(bytes.subarray(0, MAX_TDM_BYTES)));
  } catch {
    return [];
  }
  return [entries].flat().flatMap((entry) => {
    const { location, 'tdm-reservation': reservation } = Object(entry);
    if (typeof location !== 'string' || ![0, 1, '0', '1'].includes(reservation)) return [];
    const pattern = normalizePattern(Buffer.from(location).toString('latin1'));
    return [{ pattern, reserved: Number(reservation) === 1 }];
  });
}

/** Unlike in robots.txt, the first rule that matches holds. */
export function isTdmReserved(rules: TdmRules, url: string): boolean {
  if (rules.length === 0) return false;
  const target = matchTarget(url);
  return rules.find(({ pattern }) => matchesPattern(pattern, target))?.reserved ?? false;
}
