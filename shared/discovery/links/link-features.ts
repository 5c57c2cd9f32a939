import { cuesIn } from '../../page/forms/form-cues.ts';
import type { Link } from '../../page/metadata/links.ts';
import { nameText, runsOf, termsOf, topTerms } from '../words/terms.ts';
import type { TopicWords } from '../words/topic-words.ts';

const CATALOGUE =
  /advanced|database|catalog|opac|finder|locator|directory|inventory|browse|explore|データベース|蔵書|目録|所蔵|カタログ/;
const ACCOUNT_CUES = new Set([
  'login',
  'register',
  'recover',
  'cart',
  'leave',
  'terms',
  'contact',
  'newsletter',
]);

const MAX_LABEL_WORDS = 5;

/** A feature is `group:value`. The groups are the link's path or host, anchor, nearby text and the hints. */
export type Features = string[];

/** For a link within a site. */
export function linkFeatures(link: Link, depth: number, words: TopicWords): Features {
  const { pathname, search } = new URL(link.url);
  const segments = pathname.slice(0, 300).split('/').filter(Boolean);
  const path = nameText((segments.pop() ?? '') + search.slice(0, 100));
  const anchor = link.anchor.slice(0, 120);
  // "Find" in the headline of an article is no hint.
  const own = [path, anchor].map(runsOf).flatMap((words) => (words.length <= MAX_LABEL_WORDS ? words : []));
  const cues = cuesIn(own);
  const hints = [
    cues.includes('search') && 'search',
    CATALOGUE.test(own.join(' ')) && 'catalogue',
    cues.some((cue) => ACCOUNT_CUES.has(cue)) && 'account',
    (words.inUrl(path) > 0 || words.inText(anchor) > 0) && 'topic',
    link.type !== 'a,href' && link.type !== 'area,href' && 'frame',
  ];
  return [
    ...hints.flatMap((hint) => (hint ? [`hint:${hint}`] : [])),
    `depth:${depth}`,
    `length:${Math.min(5, runsOf(anchor).length)}`,
    ...grouped('path', path, 8),
    ...grouped('folder', nameText(segments.join(' ')), 6),
    ...grouped('anchor', anchor, 8),
    ...grouped('nearby', link.nearby ?? '', 12),
  ];
}

/** For a link to another site. */
export function siteFeatures(link: Link, words: TopicWords): Features {
  const { host, pathname } = new URL(link.url);
  const name = nameText(host + pathname.slice(0, 200));
  const anchor = link.anchor.slice(0, 120);
  return [
    ...(words.inUrl(name) > 0 || words.inText(anchor) > 0 ? ['hint:topic'] : []),
    ...(words.inText(link.nearby ?? '') > 0 ? ['hint:near-topic'] : []),
    ...grouped('host', name, 6),
    ...grouped('anchor', anchor, 8),
    ...grouped('nearby', link.nearby ?? '', 16),
  ];
}

function grouped(group: string, text: string, most: number): Features {
  return topTerms(termsOf(text), most).map((term) => `${group}:${term}`);
}
