/**
 * Learns, for each site, which patterns of URLs lead to nothing new: the idea of DustBuster (Bar-Yossef, Keidar and
 * Schonfeld, "Do not crawl in the DUST", 2007). Such URLs go last, and are skipped once the proof is strong.
 */
import type { Refusal } from '../../schema/refusals.ts';
import { keysOf } from '../../storage/keyed-memory.ts';
import { seenKey } from '../frontier/frontier.ts';
import { queuesOf } from '../lane-state/lane-table.ts';
import type { Entry } from '../lane-state/messages.ts';
import type { OpenSite, VisitRule } from '../visit/open-site.ts';
import { type Evidence, isCheckDue, noEvidence, proofAgainst, withWaste } from './evidence.ts';
import { isSeries, patternsOf, tokenPatterns, type UrlPattern, withoutTokens } from './url-patterns.ts';
import { wasteOf, weighVisit } from './worth.ts';

interface Judged {
  pattern: UrlPattern;
  evidence: Evidence;
}

/** Patterns of wasted pages on the way to a URL that get the credit if it is useful. */
const MOST_CREDITED = 6;
const DOUBT = 0.5;

const evidenceKey = keysOf<Evidence>('pattern');
const skippedQueue = queuesOf<Entry>('skipped');
/** The first URL that was met of those that differ only in what looks random. */
const firstOfKindKey = keysOf<string>('tokens');
const knownPatterns = new WeakMap<Entry, UrlPattern[]>();

export const learnedPatterns: VisitRule = {
  async waitsFor(open, entry, unsettled): Promise<boolean> {
    const judged = await evidenceOn(open, entry);
    if (judged.length === 0) return false;
    const sharing = (text: string): number =>
      unsettled.filter((other) => knownPatterns.get(other)?.some((pattern) => pattern.text === text) ?? true)
        .length;
    return judged.some(
      ({ pattern, evidence }) => proofAgainst(entry, pattern, evidence, sharing(pattern.text)) >= DOUBT,
    );
  },

  async triage(open, entry): Promise<'defer' | Refusal | undefined> {
    const judged = await evidenceOn(open, entry);
    const [narrowest] = judged;
    if (
      !narrowest ||
      !judged.some(({ pattern, evidence }) => proofAgainst(entry, pattern, evidence) >= DOUBT)
    )
      return undefined;
    if ((await open.turn.table.get(seenKey(entry.url)))?.listed) return undefined;
    if (!entry.deferred) return 'defer';
    const condemned = judged.find(({ pattern, evidence }) => proofAgainst(entry, pattern, evidence) >= 1);
    // Each value of a parameter gets its own try, and keeps the credit that it has earned.
    const { useful, wasted } = narrowest.evidence;
    if (!condemned || (condemned !== narrowest && (useful > 0 || wasted === 0))) return undefined;
    return skipOrCheck(open, entry, condemned);
  },

  async observe(open, visited): Promise<void> {
    const { entry } = visited;
    const judged = await evidenceOn(open, entry);
    const worth = await weighVisit(open.turn.table, visited, judged[0]?.pattern);
    const credited = [...judged.map(({ pattern }) => idOf(pattern)), ...(entry.reachedThrough ?? [])];
    if (worth === 'new') {
      for (const id of new Set(credited)) await credit(open, id);
      return;
    }
    for (const { pattern, evidence } of judged) {
      const waste = wasteOf(worth, pattern);
      if (waste > 0) store(open, idOf(pattern), withWaste(evidence, pattern, entry, waste));
    }
    const reachedThrough = [...new Set(credited)].slice(0, MOST_CREDITED);
    visited.links = visited.links?.map((link) => ({ ...link, reachedThrough }));
    if (visited.redirect) visited.redirect.reachedThrough = reachedThrough;
  },
};

function skipOrCheck(open: OpenSite, entry: Entry, { pattern, evidence }: Judged): Refusal | undefined {
  const { turn, site } = open;
  // A series goes on from a page with something new, however many others had nothing.
  if (isSeries(pattern) ? !entry.reachedThrough : turn.settings.fetchAll) return undefined;
  const { skipped } = evidence;
  const isCheck = isCheckDue(evidence);
  if (isCheck) evidence.checkedAt = skipped.tail - skipped.head;
  else turn.table.push(skippedQueue(`${site.name} ${idOf(pattern)}`), skipped, { ...entry });
  store(open, idOf(pattern), evidence);
  if (isCheck) return undefined;
  if (isSeries(pattern)) return { outcome: 'trap', detail: site.name + pattern.text };
  return { outcome: 'skipped', detail: `${site.name} ${pattern.text}` };
}

/** A useful page ends a pattern's run of waste, and brings back every URL that was skipped for it. */
async function credit(open: OpenSite, id: string): Promise<void> {
  const { turn, site } = open;
  const { useful, mistakes, skipped } = await load(open, id);
  const wasWrong = skipped.head < skipped.tail;
  while (skipped.head < skipped.tail) {
    const entry = (await turn.table.shift(skippedQueue(`${site.name} ${id}`), skipped)) as Entry;
    turn.frontier.defer(site, entry);
  }
  store(open, id, { ...noEvidence(), skipped, useful: useful + 1, mistakes: mistakes + Number(wasWrong) });
}

async function evidenceOn(open: OpenSite, entry: Entry): Promise<Judged[]> {
  const patterns = knownPatterns.get(entry) ?? (await patternsOfEntry(open, entry));
  knownPatterns.set(entry, patterns);
  return Promise.all(
    patterns.map(async (pattern) => ({ pattern, evidence: await load(open, idOf(pattern)) })),
  );
}

async function patternsOfEntry(
  { turn: { table } }: OpenSite,
  { url, linkedFrom }: Entry,
): Promise<UrlPattern[]> {
  if (!linkedFrom) return [];
  const patterns = patternsOf(url, linkedFrom);
  const plain = patterns.some(isSeries) ? undefined : withoutTokens(url);
  if (plain === undefined) return patterns;
  // Under a session's changing ID, the first visit of each page is as good as any other page's.
  const first = (await table.get(firstOfKindKey(plain))) ?? url;
  if (first !== url) return tokenPatterns(url);
  table.set(firstOfKindKey(plain), url);
  return [];
}

/** A series and a shape may be written alike. */
function idOf(pattern: UrlPattern): string {
  return isSeries(pattern) ? `series ${pattern.text}` : pattern.text;
}

async function load({ turn, site }: OpenSite, id: string): Promise<Evidence> {
  return (await turn.table.get(evidenceKey(`${site.name} ${id}`))) ?? noEvidence();
}

function store({ turn, site }: OpenSite, id: string, evidence: Evidence): void {
  turn.table.set(evidenceKey(`${site.name} ${id}`), evidence);
}
