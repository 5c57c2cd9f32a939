import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { asBuffer } from '../bytes.ts';
import { escapeByte, normalizeRawUrl } from '../urls.ts';
import { PRODUCT_TOKEN } from '../user-agent.ts';
import { userText } from '../user-text.ts';
import { matchesPattern, matchTarget, normalizePattern } from './path-patterns.ts';

interface Rule {
  allow: boolean;
  pattern: string;
}

/** What one robots.txt asks of Sitefold, as JSON. */
export interface Robots {
  /** In order of precedence: the first that matches holds. */
  rules: Rule[];
  crawlDelayMs?: number;
  sitemaps: string[];
}

type Field = keyof typeof FIELDS;

/** RFC 9309 asks that at least 500 KiB be read. */
const MAX_ROBOTS_BYTES = 512 << 10;
/** With the misspellings that Google's parser accepts, since their authors meant them. */
const FIELDS = {
  agent: /^user[- ]?agents?$/,
  allow: /^allow$/,
  disallow: /^(diss?all?ow|diasllow|disallaw)$/,
  delay: /^crawl[- ]?delay$/,
  sitemap: /^site-?maps?$/,
};
const LINE = /^[\s\x80-\xff]*(user agent|crawl delay|[a-z-]+)(?:[ \t]*:|[ \t])(.*)/i;

/** `url` is where the file was found, the base of its sitemap lines. */
export function parseRobots(bytes: Uint8Array, url: string, agent = PRODUCT_TOKEN): Robots {
  const records = readLines(bytes);
  const isNamed = records.some(([field, value]) => field === 'agent' && tokenOf(value) === agent);
  const { rules, delays } = readGroups(records, isNamed ? agent : '*');
  rules.sort((a, b) => b.pattern.length - a.pattern.length || Number(b.allow) - Number(a.allow));
  const sitemaps = records.flatMap(([field, value]) =>
    field === 'sitemap' && value ? (normalizeRawUrl(value, url) ?? []) : [],
  );
  const crawlDelayMs = delays.reduce((longest, delay) => Math.max(longest, delay), 0);
  return { rules, ...(crawlDelayMs > 0 && { crawlDelayMs }), sitemaps: [...new Set(sitemaps)] };
}

export function isAllowed({ rules }: Robots, url: string): boolean {
  if (rules.length === 0) return true;
  const target = matchTarget(url);
  return (
    target === '/robots.txt' || (rules.find(({ pattern }) => matchesPattern(pattern, target))?.allow ?? true)
  );
}

/** Reads bytes, not characters: a rule in a legacy encoding must match the URLs of its site. */
function readLines(bytes: Uint8Array): [Field, string][] {
  const read = bytes.subarray(0, MAX_ROBOTS_BYTES);
  const text = (getBOMEncoding(read) ? Buffer.from(userText(read)) : asBuffer(read)).toString('latin1');
  const lines = text.split(/[\r\n]/);
  // Half a rule would match more than its author meant.
  if (bytes.length > MAX_ROBOTS_BYTES) lines.pop();
  return lines.flatMap((line): [Field, string][] => {
    const [, name = '', value = ''] = LINE.exec(line.split('#', 1)[0] ?? '') ?? [];
    const field = (Object.keys(FIELDS) as Field[]).find((key) => FIELDS[key].test(name.toLowerCase()));
    return field ? [[field, value.replace(/[\x80-\xff]/g, escapeByte).trim()]] : [];
  });
}

function tokenOf(agentLine: string): string | undefined {
  return /^(?:\*(?!\S)|[a-z_-]+)/.exec(agentLine.toLowerCase())?.[0];
}

/**
 * Merges the groups that name `agent`. Only a rule ends a run of user-agent lines, but a delay is for
 * the agents just above it.
 */
function readGroups(records: [Field, string][], agent: string): { rules: Rule[]; delays: number[] } {
  const rules: Rule[] = [];
  const delays: number[] = [];
  let [rulesApply, delayApplies] = [false, false];
  let [afterRule, afterDelay] = [false, false];
  for (const [field, value] of records) {
    if (field === 'agent') {
      const isOurs = tokenOf(value) === agent;
      rulesApply = isOurs || (rulesApply && !afterRule);
      delayApplies = isOurs || (delayApplies && !afterRule && !afterDelay);
      [afterRule, afterDelay] = [false, false];
    } else if (field === 'delay') {
      afterDelay = true;
      const ms = Math.round(Number.parseFloat(value.replace(',', '.')) * 1000);
      if (delayApplies && Number.isFinite(ms)) delays.push(ms);
    } else if (field !== 'sitemap') {
      afterRule = true;
      if (rulesApply && /^[/*]/.test(value))
        rules.push({ allow: field === 'allow', pattern: normalizePattern(value) });
    }
  }
  return { rules, delays };
}
