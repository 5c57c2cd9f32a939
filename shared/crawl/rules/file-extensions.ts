/**
 * An extension is only a hint: /wiki/Node.js is an article. So a few such URLs are asked for, each dropped at its
 * headers if it is a file, and the site's answers decide about the rest.
 */
import { crc32 } from 'node:zlib';
import { extensionOf, formatByExtension } from '../../page/dom/formats.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { type Key, keysOf } from '../../storage/keyed-memory.ts';
import { siteOf, withoutRoute } from '../../web/urls.ts';
import type { OpenSite, VisitRule } from '../visit/open-site.ts';

interface Answers {
  pages: number;
  files: number;
}

const answersKey = keysOf<Answers>('extension');

/** How many files, with no page among them, decide it for a folder, for a top folder, and for the site. */
const ENOUGH_FILES = [2, 4, 16];
/** A dead link is a weak sign: a wiki has them to articles too. */
const MISSING_AS_FILE = 0.25;
/** One in so many of the URLs that would be skipped is asked for all the same. */
const SAMPLE = 100;

export const fileExtensions: VisitRule = {
  waitsFor: async (open, entry, unsettled) =>
    looksLikeFile(open, entry.url) &&
    unsettled.some(({ url, refusal }) => !refusal && looksLikeFile(open, url)),

  async triage(open, { url, via, depth }): Promise<Refusal | undefined> {
    if (via === 'sitemap' || depth === 0 || !looksLikeFile(open, url) || crc32(url) % SAMPLE === 0)
      return undefined;
    for (const [level, key] of groupsOf(url).entries()) {
      const { pages = 0, files = 0 } = (await open.turn.table.get(key)) ?? {};
      if (pages > 0) return undefined;
      if (files >= (ENOUGH_FILES[level] ?? 0))
        return {
          outcome: 'unsupported_type',
          detail: 'by its extension, as others like it were; not fetched',
        };
    }
    return undefined;
  },

  async observe(open, { entry, capture, kept, row }): Promise<void> {
    if (!capture || entry.via === 'sitemap' || !looksLikeFile(open, entry.url)) return;
    const weight = weightAsFile(entry.url, row);
    for (const key of groupsOf(entry.url)) {
      const { pages = 0, files = 0 } = (await open.turn.table.get(key)) ?? {};
      open.turn.table.set(key, { pages: pages + Number(kept ?? 0), files: files + weight });
    }
  },
};

/** A page that is not kept says nothing either way, and nor does a redirect within the site, as to `node.js/`. */
function weightAsFile(url: string, { outcome, target = url }: Refusal): number {
  if (outcome === 'unsupported_type' || siteOf(target) !== siteOf(url)) return 1;
  return outcome === 'http_error' || outcome === 'soft_404' ? MISSING_AS_FILE : 0;
}

function looksLikeFile({ turn }: OpenSite, url: string): boolean {
  const format = formatByExtension(url);
  return format === 'other' || (!turn.settings.office && (format === 'pdf' || format === 'office'));
}

/** From the narrowest. A name with a namespace, as in File:Chart.png, is of a kind of its own. */
function groupsOf(url: string): Key<Answers>[] {
  const site = siteOf(url);
  const folders = new URL(withoutRoute(url)).pathname.split('/').slice(1);
  const kind = `${site} ${/:|%3A/.test(folders.pop() ?? '') ? ':' : ''}${extensionOf(url)}`;
  return [`${kind} /${folders.join('/')}/`, `${kind} /${folders[0] ?? ''}*`, kind].map((name) =>
    answersKey(name),
  );
}
