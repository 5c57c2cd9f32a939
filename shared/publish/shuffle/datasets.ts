import { EVIDENCE_PAGES } from '../../page/main-text/site-evidence.ts';

/** How many of a bucket's first documents each later one is compared with. */
export const BUCKET_LEADERS = 16;

interface DatasetShape {
  /** See `Cutting`. */
  lead?: number;
  /** The work that a line causes. By default its length. */
  weigh?(line: string): number;
}

/**
 * The lines that pass between stages. A key is `urlKey` of a URL. A line with an empty second field, or one that
 * starts with a space, sorts before the rest of its group and says something about all of it.
 */
const SHAPES = {
  /** key of the URL without index.html, URL, kind of row, number of the pack, JSON */
  urls: {},
  /** site, path, JSON, size of the content; or site, space and sequence number, JSON of a page of the site's sample */
  pages: {
    lead: EVIDENCE_PAGES,
    weigh: (line) => line.length + Number(line.slice(line.lastIndexOf('\t') + 1)) / 24,
  },
  /** key, empty, where it leads, whether that is final; or key, key of a URL that leads here */
  hops: { lead: 1 },
  /** key, empty, document ID; or key, key of a URL that ends up here */
  names: { lead: 1 },
  /** key, empty, document ID, its URL if it is another; or key, source ID, type, nofollow, anchor */
  targets: { lead: 1 },
  /** source ID, empty, URL; or source ID, target ID or `-`, type, nofollow, anchor, URL as linked, final URL if another */
  outlinks: {},
  /** target ID, source ID, source URL, target URL, types, anchors… */
  inlinks: { lead: 0 },
  /** site ID (0 for the graph of sites), node, the nodes that it links to */
  graphs: { lead: 0, weigh: (line) => line.length / 8 + 24 },
  /** bucket, document ID, sketch */
  buckets: { lead: BUCKET_LEADERS },
  /** document ID, name of a fact, value */
  facts: {},
  /** site, name of a fact, values… */
  sites: {},
  /** key, `earlier`, `fetch` or `now`, values… */
  history: {},
  /** figure and value, counts */
  tallies: {},
} satisfies Record<string, DatasetShape>;

export type Dataset = keyof typeof SHAPES;

export function shapeOf(dataset: Dataset): DatasetShape & Required<Pick<DatasetShape, 'weigh'>> {
  return { weigh: lengthOf, ...SHAPES[dataset] };
}

function lengthOf(line: string): number {
  // A string in an array costs about this much besides its characters.
  return line.length + 32;
}
