import { type PageMetadata, readMetadata } from '../../shared/page/metadata/metadata.ts';
import { benchmarkPages, type Credits } from '../labelled/benchmarks.ts';

interface Reading {
  found: Pick<PageMetadata, 'author' | 'publishedAt' | 'modifiedAt'>;
  label: Credits;
}

function wordsOf(name: string): Set<string> {
  return new Set(name.toLowerCase().match(/[\p{L}\p{N}]+/gu)).difference(new Set(['by', 'and']));
}

/** Labels add a post or a date to the name as often as pages do, so either may hold the other. */
function isSameAuthor(found: string, label: string): boolean {
  const [a, b] = [wordsOf(found), wordsOf(label)];
  return a.isSubsetOf(b) || b.isSubsetOf(a);
}

/** A few labels are written out in English. */
function dayOf(date: string): string | undefined {
  if (/^\d{4}-\d\d-\d\d/.test(date)) return date.slice(0, 10);
  const time = /\d\d?,? .*\d{4}/.test(date) ? Date.parse(`${date} UTC`) : Number.NaN;
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}

function scoreField(
  name: string,
  pairs: [found: string | undefined, label: string | null | undefined][],
  isRight: (found: string, label: string) => boolean,
): Record<string, number> {
  const labelled = pairs.filter(([, label]) => label);
  const answered = labelled.filter(([found]) => found);
  const right = answered.filter(([found, label]) => isRight(found as string, label as string)).length;
  return {
    [`${name} right`]: right / labelled.length,
    [`${name} wrong`]: (answered.length - right) / labelled.length,
  };
}

/** Shares of the pages that have a label. No set labels the date of change, which can only be checked for its order. */
function scoreCredits(readings: Reading[]): Record<string, number> {
  const dated = (field: 'publishedAt' | 'modifiedAt'): [string | undefined, string | undefined][] =>
    readings.map(({ found, label }) => [found[field]?.slice(0, 10), dayOf(label.publishedAt ?? '')]);
  const changes = scoreField('', dated('modifiedAt'), (changed, published) => changed >= published);
  return {
    ...scoreField(
      'author',
      readings.map(({ found, label }) => [found.author, label.author]),
      isSameAuthor,
    ),
    ...scoreField('published_at', dated('publishedAt'), (found, label) => found === label),
    'modified_at in order': changes[' right'] as number,
    'modified_at too early': changes[' wrong'] as number,
  };
}

export function scoreMetadata(data: string): Map<string, Record<string, number>> {
  return new Map(
    (['wcxb', 'readability-pages'] as const).map((set) => {
      const readings = benchmarkPages(data, set).map(({ dom, url, author, publishedAt }) => {
        // A copy lets go of the page's source, which slices of it would keep in memory.
        return { found: structuredClone(readMetadata(dom, url)), label: { author, publishedAt } };
      });
      return [set, scoreCredits([...readings])];
    }),
  );
}
