import { compareBytes, pageIdOf, siteIdOf, urlOfKey } from '../../schema/keys.ts';
import { joinGroups } from '../shuffle/join.ts';
import type { PartWriter } from '../shuffle/part-writer.ts';
import { groupsOf } from '../shuffle/runs.ts';
import type { Stage } from '../shuffle/stage.ts';
import { SITE_GRAPH } from './ranks.ts';

const OUTSIDE = '-';

/** All links from one document to another. */
interface Pair {
  source: string;
  target: string;
  sourceUrl: string;
  targetUrl: string;
  types: string[];
  anchors: string[];
}

/** Joins the links, which are sorted by the URL that they name, with the documents' IDs. */
export const resolveLinks: Stage = {
  reads: 'targets',
  run: (shard, range) =>
    joinGroups(shard, 'targets', range, {
      member([key = '', source, type, nofollow, anchor], head) {
        const [target, finalUrl] = head ? [head[2], head[3]] : [OUTSIDE, ''];
        shard.emit(
          'outlinks',
          `${source}\t${target}\t${type}\t${nofollow}\t${anchor}\t${urlOfKey(key)}\t${finalUrl}`,
        );
      },
    }),
};

export const writeOutlinks: Stage = {
  reads: 'outlinks',
  async run(shard, range): Promise<void> {
    const [links, linklist, anchorlist] = [
      shard.open('links'),
      shard.open('linklist_out'),
      shard.open('anchorlist_out'),
    ];
    const linkedSites = new Map<string, Set<string>>();
    for (const [source, [head, ...rows]] of groupsOf(await shard.read(range))) {
      for (const [, target, type, nofollow, anchor, target_url] of rows) {
        const target_id = target === OUTSIDE ? undefined : target;
        links.add({ source_id: source, target_url, target_id, type, anchor, nofollow: nofollow === '1' });
      }
      const site = siteIdOf(source);
      const sites = linkedSites.get(site) ?? new Set();
      const pages: string[] = [];
      let degree = 0;
      for (const pair of pairsOf(head?.[2] as string, rows)) {
        const { target, sourceUrl, targetUrl, types, anchors } = pair;
        writePair(pair, linklist, anchorlist);
        shard.emit('inlinks', [target, source, sourceUrl, targetUrl, types.join(' '), ...anchors].join('\t'));
        if (!target.startsWith(site)) sites.add(siteIdOf(target));
        else if (target !== source) pages.push(pageIdOf(target));
        degree += types.length;
      }
      linkedSites.set(site, sites);
      shard.emit('graphs', `${site}\t${pageIdOf(source)}\t${pages.join(' ')}`);
      shard.emit('facts', `${source}\tout_degree\t${degree}`);
    }
    for (const [site, sites] of linkedSites)
      shard.emit('graphs', `${SITE_GRAPH}\t${site}\t${[...sites].join(' ')}`);
  },
};

export const writeInlinks: Stage = {
  reads: 'inlinks',
  async run(shard, range): Promise<void> {
    const [linklist, anchorlist] = [shard.open('linklist_in'), shard.open('anchorlist_in')];
    const degrees = new Map<string, number>();
    for (const line of await shard.read(range)) {
      const [target = '', source = '', sourceUrl = '', targetUrl = '', joined = '', ...anchors] =
        line.split('\t');
      const types = joined.split(' ');
      writePair({ source, target, sourceUrl, targetUrl, types, anchors }, linklist, anchorlist);
      degrees.set(target, (degrees.get(target) ?? 0) + types.length);
    }
    for (const [target, degree] of degrees) shard.emit('facts', `${target}\tin_degree\t${degree}`);
  },
};

/** A document's rows come sorted by target and then by type. */
function pairsOf(sourceUrl: string, rows: string[][]): Pair[] {
  const pairs: Pair[] = [];
  let pair: Pair | undefined;
  for (const [source = '', target = '', type = '', , anchor, url = '', finalUrl] of rows) {
    if (target === OUTSIDE) continue;
    if (pair?.target !== target) {
      pair = { source, target, sourceUrl, targetUrl: finalUrl || url, types: [], anchors: [] };
      pairs.push(pair);
    }
    if (pair.types.at(-1) !== type) pair.types.push(type);
    if (anchor) pair.anchors.push(anchor);
  }
  for (const pair of pairs)
    if (pair.anchors.length > 1) pair.anchors = [...new Set(pair.anchors)].sort(compareBytes);
  return pairs;
}

type List = Pick<PartWriter<never>, 'addLine'>;

function writePair(
  { source, target, sourceUrl, targetUrl, types, anchors }: Pair,
  linklist: List,
  anchorlist: List,
): void {
  for (const type of types) linklist.addLine(`${source}\t${sourceUrl}\t${target}\t${targetUrl}\t${type}`);
  for (const anchor of anchors) anchorlist.addLine(`${source}\t${target}\t${anchor}`);
}
