import { isTag } from 'domhandler';
import { type Element, foldSpace, walk } from '../dom/dom.ts';
import { textOf } from '../inline/text-of.ts';
import {
  agreedValue,
  ancestorsOf,
  type Byline,
  isOwn,
  namesAround,
  type Phrase,
  statedValue,
} from './byline.ts';
import { findDate } from './dates.ts';
import { metaContents, type Statements } from './statements.ts';

const META_NAMES =
  `citation_author author dc.creator dcterms.creator article:author parsely-author sailthru.author
  byl`.split(/\s+/);
const MAX_NAME = 100;
const MAX_LABEL = 50;
const MAX_NAME_WORDS = 7;

const BY =
  /^(?:(?:(?:written|posted|published|story|words|écrit|escrito|scritto|geschrieben) )?(?:by|von|par|por|di|door|av|af)(?:\s*:\s*|\s+|$)|(?:authors?|autor(?:in|a|e)?|auteure?|автор|yazar|penulis|作者|著者|筆者|執筆者?|文|글)\s*(?:[:：/]\s*|$))/iu;
/** What follows the name in a byline: a separator, a date or a post. */
const AFTER_NAME =
  /\s*[|•·/(].*|\s[-–—]\s.*|,?\s(?:on|am|le|el|updated|published|posted)\b.*|,?\s+(?:\p{L}{3,9}\.? )?\d.*/iu;
const AUTHOR_CLASS = /author|byline|writer|autor\b|auteur|username/i;
const NOT_A_NAME_CLASS = /bio|desc|date|time|role|job|title|position|label|avatar|count|review|follow/i;
const NOT_A_NAME =
  /^(\P{L}|(last |about |articles |visit |view )|(updated|published|posted|share|follow|sponsored)\b)/iu;
const PROFILE = /\/(?:authors?|autor(?:en|es)?|auteurs?|writers?|contributors?)\/[^/]/i;

/** `article:author` is often the address of a profile. */
function isName(author: string | undefined): author is string {
  return author !== undefined && /\p{L}/u.test(author) && !/^\s*(https?:|\/)/i.test(author);
}

function statedName(element: Element): string | undefined {
  let name: Element | undefined;
  walk(element, (node) => {
    if (isTag(node) && node.attribs.itemprop === 'name') name ??= node;
  });
  const author = statedValue(name ?? element);
  return author.length <= MAX_NAME ? author : undefined;
}

function marksAuthor({ attribs: { rel, href, id, itemprop, class: classes } }: Element): boolean {
  const hasName = (names: string | undefined): boolean => names !== undefined && AUTHOR_CLASS.test(names);
  return (
    rel === 'author' || hasName(classes) || hasName(id) || hasName(itemprop) || (!!href && PROFILE.test(href))
  );
}

function isMarkedAsAuthor(element: Element): boolean {
  const isMarked = marksAuthor(element) || ancestorsOf(element, 2).some(marksAuthor);
  return isMarked && !NOT_A_NAME_CLASS.test(namesAround(element, 0));
}

/** A name follows "By", or stands in an element that is called the author's. */
function shownName({ text, before, element }: Phrase): string | undefined {
  const followsLabel =
    before !== '' && before.length < MAX_LABEL && before.replace(/^.*[|•·,\d] /, '').replace(BY, '') === '';
  if (!followsLabel && !BY.test(text) && !isMarkedAsAuthor(element)) return undefined;
  const rest = text.replace(BY, '');
  const name = rest.replace(/[,;]$/, '').replace(AFTER_NAME, '');
  const isShort = name.length > 1 && name.split(' ').length <= MAX_NAME_WORDS;
  const isSentence = /^\p{Ll}+ |[:?!]|\p{Ll}{3}\.$/u.test(name);
  return isShort && !isSentence && !NOT_A_NAME.test(name) && findDate(rest)?.index !== 0 && isOwn(element)
    ? name
    : undefined;
}

/** Several authors are joined by semicolons. */
export function authorOf(found: Statements, { phrases }: Byline): string | undefined {
  const tagged = META_NAMES.map((name) => [...new Set(metaContents(found, name).filter(isName))].join('; '));
  const stated = [found.linked.author, ...tagged].filter(isName);
  // Many sites state their own name on every page, and show the writer's.
  const sites = metaContents(found, 'og:site_name').map((name) => name.toLowerCase());
  const author =
    stated.find((name) => !sites.includes(name.toLowerCase())) ??
    [agreedValue(found.authors, statedName)].find(isName) ??
    phrases.values().map(shownName).find(Boolean) ??
    agreedValue(found.signatures, (element) => shownName({ text: textOf(element), before: '', element })) ??
    stated[0];
  return author && foldSpace(author).replace(/^by:? /i, '');
}
