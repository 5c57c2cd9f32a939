import type { Element } from '../dom/dom.ts';
import {
  agreedValue,
  ancestorsOf,
  type Byline,
  closingPhrases,
  isOwn,
  namesAround,
  type Phrase,
  statedValue,
} from './byline.ts';
import { findDate, isoDate } from './dates.ts';
import { metaContents, type Statements } from './statements.ts';

export interface PageDates {
  publishedAt?: string;
  modifiedAt?: string;
}

const PUBLISHED_NAMES =
  `article:published_time og:article:published_time og:published_time citation_publication_date
  citation_date dcterms.issued dc.date.issued datepublished parsely-pub-date sailthru.date pubdate publishdate publish-date
  publish_date published_time publication_date article.published dcterms.created dc.date.created dcterms.date dc.date
  date`.split(/\s+/);
const MODIFIED_NAMES =
  `article:modified_time og:article:modified_time og:updated_time dcterms.modified dc.date.modified
  datemodified article.updated last-modified lastmod last_updated revised`.split(/\s+/);

const CHANGED =
  /updat|modif|edited|revised|lastmod|aktualis|aktualiz|geändert|bearbeitet|à jour|actualiz|atualiz|aggiorna|bijgewerkt|uppdater|güncelle|обновл|измен|更新|修改|수정|업데이트/i;
const PUBLISHED = /publish|entry-date|post-date|posted|created/i;
/** A phrase with more words than these beside its date is a sentence about something else. */
const MAX_OTHER_WORDS = 9;

interface ShownDate {
  date: string;
  isChange: boolean;
}

function isChangeMark(element: Element): boolean {
  const names = namesAround(element, 0);
  return !PUBLISHED.test(names) && CHANGED.test(namesAround(element, 1));
}

function shownDate({ text, before, element }: Phrase, language: string | undefined): ShownDate | undefined {
  const parent = element.parent as Element;
  const time = element.name === 'time' ? element : parent.name === 'time' ? parent : undefined;
  const found = findDate(text, language);
  if (!found && !time) return undefined;
  const date = isoDate(time?.attribs.datetime ?? '') ?? found?.date;
  if (!date || text.split(' ').length > MAX_OTHER_WORDS + 3 || !isOwn(element)) return undefined;
  const lead = text.slice(0, found?.index);
  const label = /\p{L}{2}/u.test(lead) || /\d{4}/.test(before) || before.length > 40 ? lead : before + lead;
  return { date, isChange: CHANGED.test(label) || isChangeMark(time ?? element) };
}

function firstDate(stated: (string | undefined)[]): string | undefined {
  return stated.map((date) => date && isoDate(date.slice(0, 100))).find(Boolean);
}

/** From JSON-LD and `<meta>`, then from the byline, and then from dates that are marked up anywhere in the page. */
export function datesOf(found: Statements, { phrases }: Byline, language: string | undefined): PageDates {
  const shownIn = (some: Phrase[]): ShownDate[] =>
    some.flatMap((phrase) => shownDate(phrase, language) ?? []);
  const marked = (passes: (element: Element) => boolean): string | undefined =>
    agreedValue(found.dates.filter(passes), (element) =>
      isoDate(statedValue(element).slice(0, 100), language),
    );
  const shown = shownIn(phrases);
  const isPublication = (element: Element): boolean =>
    !isChangeMark(element) && ('pubdate' in element.attribs || PUBLISHED.test(namesAround(element, 1)));
  const isArticleTime = (element: Element): boolean =>
    element.name === 'time' &&
    !isChangeMark(element) &&
    ancestorsOf(element).some(({ name }) => name === 'article');
  return {
    publishedAt:
      firstDate([found.linked.datePublished, ...metaContents(found, ...PUBLISHED_NAMES)]) ??
      marked(({ attribs }) => /\bdatePublished\b/i.test(attribs.itemprop ?? '')) ??
      shown.find(({ isChange }) => !isChange)?.date ??
      marked(isPublication) ??
      marked(isArticleTime),
    modifiedAt:
      firstDate([found.linked.dateModified, ...metaContents(found, ...MODIFIED_NAMES)]) ??
      shown.find(({ isChange }) => isChange)?.date ??
      marked(isChangeMark) ??
      shownIn(closingPhrases(found)).find(({ isChange }) => isChange)?.date,
  };
}
