import type { Container } from '../../text/blocks.ts';
import { termsOf } from './lexicon.ts';

/** What an element's tag says of everything inside it. */
const TAG_HINTS = [
  'nav menu',
  'header',
  'footer',
  'aside',
  'form fieldset search',
  'main',
  'article',
  'figure',
  'figcaption',
  'blockquote',
  'noscript',
  'button select label textarea',
  'li',
  'table',
  'dl',
  'details',
];

/** The same for the words of its ID, classes and ARIA role. */
const NAME_HINTS = [
  'comment comments reply replies respond',
  'related recommended recommendations popular trending more similar recent latest upsell',
  'share sharing social newsletter subscribe signup promo cta ad ads advertisement sponsor',
  'caption credit gallery slideshow',
  'author byline bio meta date tags',
  'nav navbar navigation menu breadcrumb breadcrumbs pagination pager',
  'toc',
  'footer contentinfo copyright',
  'sidebar complementary widget',
  'modal dialog popup cookie cookies consent drawer overlay dropdown tooltip',
  'hidden hide sr invisible',
  'review reviews testimonial testimonials',
  'product products price',
  'post message thread topic answer',
  'faq accordion tab tabpanel',
  'filter filters facet facets sort',
];

/** By bit. */
export const HINTS: string[] = [
  ...TAG_HINTS.map((tags) => `<${tags.split(' ')[0]}>`),
  ...NAME_HINTS.map((words) => words.split(' ')[0] as string),
];
const MAX_NAME_TERMS = 24;
/** A longer label is content, such as the name of a product. */
const MAX_LABEL = 30;

const tagHints = new Map(TAG_HINTS.flatMap((tags, bit) => tags.split(' ').map((tag) => [tag, 1 << bit])));
const nameHints = new Map(
  NAME_HINTS.flatMap((words, bit) =>
    termsOf(words, Infinity).map((term) => [term, 1 << (TAG_HINTS.length + bit)]),
  ),
);

/** What the author calls a container. The names of `<body>` describe the page, not a part of it. */
export function namesOf({ tag, attributes }: Container): string {
  if (tag === 'body') return '';
  const { id = '', role = '', itemprop = '', class: classes = '' } = attributes;
  const concealed = attributes['aria-hidden'] === 'true' || attributes.hidden !== undefined;
  const label = attributes['aria-label'] ?? attributes['data-testid'] ?? '';
  if (!(id || role || itemprop || label || concealed)) return classes;
  return `${concealed ? 'hidden ' : ''}${role} ${itemprop} ${id} ${classes} ${label.length > MAX_LABEL ? '' : label}`;
}

export function nameTerms(names: string): number[] {
  return termsOf(names, MAX_NAME_TERMS);
}

/** One bit for each hint that a tag gives. */
export function hintsOfTag({ tag, attributes }: Container): number {
  return tagHints.get(attributes.role === 'main' ? 'main' : tag) ?? 0;
}

export function hintsOfNames(terms: readonly number[]): number {
  let hints = 0;
  for (const term of terms) hints |= nameHints.get(term) ?? 0;
  return hints;
}

export function hintMask(...hints: string[]): number {
  return hints.reduce((mask, hint) => mask | (1 << HINTS.indexOf(hint)), 0);
}
