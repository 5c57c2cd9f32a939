import { parse } from 'tldts';
import { MAX_URL_LENGTH, normalizeUrl } from '../web/urls.ts';

/** A seed as its file gives it. `place` is for messages, such as "line 3". */
export interface SeedEntry {
  place: string;
  text: string;
  /** Why the place could not be read. */
  fault?: string;
}

const SCHEME = /^https?:\/\//i;
const BARE_HOST = /^(?:\/\/)?(\[[\da-f:.]+\]|[^\s/\\?#:@]+)(?::(\d+))?(?:[/?#]|$)/i;
const LOCAL_SUFFIX = /(^|\.)localhost$|\.(test|example|invalid|local|internal|lan|home|corp|intranet)$/;
/** A space is part of a URL only inside a path that goes on to a file name or a slash. */
const SPACED_PATH = /^https?:\/\/[^\s/]+\/[^\s]*[^\s/,;]( [^\s:]+)+(?<=\.\w{2,5}|\/)$/i;

/** The normalized URL of a seed. A bare host gets http, which sites that have https redirect from. */
export function parseSeed(text: string): string | undefined {
  const typed = text.trim().replace(/^<(.*)>$|^"(.*)"$|^'(.*)'$/, '$1$2$3');
  if (typed.length > MAX_URL_LENGTH || (/\s/.test(typed) && !SPACED_PATH.test(typed))) return undefined;
  if (!SCHEME.test(typed)) return parseBareHost(typed);
  // Pasting after a typed "http://" would give a site named "https".
  return SCHEME.test(typed.replace(SCHEME, '')) ? undefined : normalizeUrl(typed);
}

/** Without a scheme only a plausible host will do, or "3.5" and "seeds.txt" would be sites. */
function parseBareHost(typed: string): string | undefined {
  const [, host, port] = BARE_HOST.exec(typed) ?? [];
  if (host === undefined) return undefined;
  const url = normalizeUrl(`${port === '443' ? 'https' : 'http'}://${typed.replace(/^\/\//, '')}`);
  if (url === undefined) return undefined;
  const { hostname } = new URL(url);
  const { isIp, isIcann, domain } = parse(hostname);
  if (isIp) return hostname === host || host.startsWith('[') ? url : undefined;
  return port !== undefined || (isIcann && domain) || LOCAL_SUFFIX.test(hostname) ? url : undefined;
}

export function hasScheme(text: string): boolean {
  return SCHEME.test(text);
}
