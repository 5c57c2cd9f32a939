/**
 * The patterns that a link belongs to. Most URLs that are not worth fetching are an edit of the URL of the page
 * that links to them: its history, its print view, one filter more. So a pattern names that edit where it can.
 */
import { isDateWord } from '../../page/language/date-words.ts';
import { splitUrl } from '../../web/tracking.ts';
import { siteOf } from '../../web/urls.ts';

export interface UrlPattern {
  /**
   * - `view`: the linking page's URL with something added, such as `{page}?action=history`.
   * - `parameter`: the same page with any other value of one parameter, such as `{page}?colour=*`.
   * - `shape`: URLs that look alike, such as `/tag/*`.
   * - `series` and `calendar`: the next or previous page of a numbered or dated run.
   */
  kind: 'view' | 'parameter' | 'shape' | 'series' | 'calendar';
  /** Without the site. */
  text: string;
}

interface Parts {
  segments: string[];
  /** Decoded. A name may come twice. */
  parameters: [name: string, value: string][];
}

const PAGING =
  /^(pg|page|paged|page_?(no|nr|num|number|index|token|from|until)|pagina|seite|strona|sayfa|start|offset|from|skip|after|before|cursor|continue|next)$/i;
const PAGE_IN_PATH = /(^|\/)(p|page|pagina|seite)[/_-]?\d+(\.\w+|\/)?$/i;
/** A year by itself or in front of a month, or seconds since 1970. */
const DATE = /(?<!\d)((19[7-9]|20\d)\d((0[1-9]|1[0-2])([0-3]\d)?)?|1\d{9})(?!\d)/;
const DATE_FIELD = /^[mdw]$|month|day|week|monat|mois/i;
const TOKEN = /^(?=.*\d)(?=.*[a-z])(?:[\da-f-]{7,}|[a-z\d_+/=]{16,})$/i;
const SHORTEST_NAME = 3;
const NUMBER = '{n}';
const SHORT = 3;
/** Where a login or a switch of settings is to send the visitor afterwards. */
const WAY_BACK = /^(return_?(to|url|uri)|redirect_?(to|url|uri)|back_?url|came_from)$/i;
/** Filters multiply, so they are also judged together. */
const ONE_MORE: UrlPattern = { kind: 'parameter', text: '{page with a query}&*' };

/** From the narrowest. Empty for a link into another site. */
export function patternsOf(url: string, linkingUrl: string): UrlPattern[] {
  if (siteOf(url) !== siteOf(linkingUrl)) return [];
  const [link, page] = [partsOf(url), partsOf(linkingUrl)];
  const samePath = link.segments.join('/') === page.segments.join('/');
  const changed = link.parameters.filter(([name, value]) => !has(page, name, value));
  const dates = changed.flatMap(([name, value]) => (DATE.test(value) || DATE_FIELD.test(name) ? value : []));
  const values = samePath ? dates : [...link.segments.slice(-1), ...dates];
  const isOtherDate = isDated(url) && isDated(linkingUrl) && values.some(isDatePart);
  if (isOtherDate || (samePath && turnsPage(changed, link, page)) || isNextInPath(url, linkingUrl))
    return [{ kind: isDated(url) ? 'calendar' : 'series', text: seriesOf(link) }];
  const wayBack = link.parameters.find(
    ([name, value]) => WAY_BACK.test(name) && folded(value).includes(nameOf(page)),
  );
  if (wayBack) return [{ kind: 'view', text: `/**?${wayBack[0]}={page}` }];
  if (!samePath) return editsOfPath(link, page);
  const added = changed.flatMap((parameter) => addedChoices(parameter, page));
  if (added.length === 0) return [shapeOf(link)];
  const edits = editsOfQuery(added);
  if (page.parameters.length > 0 && choicesOf(url).isSupersetOf(choicesOf(linkingUrl)))
    return [...edits, ONE_MORE];
  const named = isShort(link) && namingThePage(link, page);
  return named ? [{ kind: 'view', text: named }, ...edits.slice(-1)] : edits;
}

export function isSeries({ kind }: UrlPattern): boolean {
  return kind === 'series' || kind === 'calendar';
}

export function isDated(url: string): boolean {
  return DATE.test(targetOf(url));
}

/** Whether the URL names a later page of a list. */
export function isPaged(url: string): boolean {
  return PAGE_IN_PATH.test(splitUrl(url).path) || partsOf(url).parameters.some(([name]) => PAGING.test(name));
}

/** Whether the URL has all the linking page's choices and more, or only some of them, and neither is a site's top. */
export function isRefiltered(url: string, linkingUrl: string): boolean {
  const [link, page] = [choicesOf(url), choicesOf(linkingUrl)];
  const isFiltered = linkingUrl.includes('?') || page.size > 1;
  return isFiltered && (link.isSupersetOf(page) || link.isSubsetOf(page));
}

/** A test for the links of a page that keep what its URL added to the linking page's, and change something else. */
export function isRefinedBy(url: string, linkingUrl: string): (link: string) => boolean {
  const added = choicesOf(url).difference(choicesOf(linkingUrl));
  const { path, parameters } = splitUrl(url);
  const start = parameters.length > 0 ? `${path}?` : `${siteOf(url)}/${partsOf(url).segments[0] ?? ''}`;
  return (link) => link !== url && link.startsWith(start) && choicesOf(link).isSupersetOf(added);
}

/** The URL without the parameters that look random, if it has any. They may be a session's under any name. */
export function withoutTokens(url: string): string | undefined {
  const { path, parameters, route } = splitUrl(url);
  const kept = parameters.filter((pair) => !TOKEN.test(pair.slice(pair.indexOf('=') + 1)));
  return kept.length < parameters.length ? `${path}?${kept.join('&')}${route}` : undefined;
}

/** The parameters that look random: at this address, where they may name articles, and on the whole site. */
export function tokenPatterns(url: string): UrlPattern[] {
  const { segments, parameters } = partsOf(url);
  const tokens = parameters.filter(([, value]) => TOKEN.test(value));
  const own = `/${segments.join('/')}${queryOf(parameters, (value) => (TOKEN.test(value) ? '*' : value))}`;
  return [own, `/**${queryOf(tokens, () => '*')}`].map((text) => ({ kind: 'parameter', text }));
}

function turnsPage(changed: Parts['parameters'], link: Parts, page: Parts): boolean {
  // `p` is a post's number where it takes the place of the topic's.
  const keepsAll = page.parameters.every(([name]) => link.parameters.some(([other]) => other === name));
  const isPaging = (name: string): boolean => PAGING.test(name) || (name === 'p' && keepsAll);
  return changed.length > 0 && changed.every(([name, value]) => isPaging(name) && /\d|^.{8}/.test(value));
}

function isDatePart(text: string): boolean {
  return /^\d[\d_./W-]*(\.\w+)?$/.test(text) || isDateWord(text.toLowerCase().replace(/[\d_-]/g, ''));
}

function isNextInPath(url: string, linkingUrl: string): boolean {
  const [target, linking] = [targetOf(url), targetOf(linkingUrl)];
  if (withoutNumbers(target) === withoutNumbers(linking)) return true;
  const list = splitUrl(target).path.replace(PAGE_IN_PATH, '');
  return PAGE_IN_PATH.test(splitUrl(target).path) && splitUrl(linking).path.startsWith(list);
}

/** Of `f=blue,red` after `f=red`, only `f=blue`. */
function addedChoices([name, value]: Parts['parameters'][number], page: Parts): Parts['parameters'] {
  const before = new Set(page.parameters.flatMap((pair) => (pair[0] === name ? listed(pair[1]) : [])));
  const now = new Set(listed(value));
  if (before.size > 0 && now.isSubsetOf(before)) return [];
  return [[name, before.size > 0 && now.isSupersetOf(before) ? [...now.difference(before)].join() : value]];
}

function editsOfQuery(changed: Parts['parameters']): UrlPattern[] {
  const exact = queryOf(changed, numbered);
  const hasOnlyNumbers = changed.every(([, value]) => numbered(value).includes(NUMBER));
  // A number may be all that tells two articles apart, so it is never judged on a view's few visits.
  return [
    { kind: hasOnlyNumbers ? 'parameter' : 'view', text: `{page}${exact}` },
    { kind: 'parameter', text: `{page}${queryOf(changed, () => '*')}` },
  ];
}

function editsOfPath(link: Parts, page: Parts): UrlPattern[] {
  const named = namingThePage(link, page);
  const text = (isShort(link) && named) || addedSegments(link, page) || named;
  if (text) return [{ kind: text.includes(NUMBER) ? 'parameter' : 'view', text }];
  const words = addedWords(link, page);
  return words ? [{ kind: 'view', text: words }, shapeOf(link)] : [shapeOf(link)];
}

/** A page may have several URLs, and its name is the same in all. Long URLs are better told by what they add. */
function isShort({ segments, parameters }: Parts): boolean {
  return segments.length + parameters.length <= SHORT;
}

/** As `/shop/blue-red` is made from `/shop/red`. */
function addedWords(link: Parts, page: Parts): string | undefined {
  const [now, before] = [link, page].map(({ segments }) => new Set(segments.flatMap(wordsIn))) as [
    Set<string>,
    Set<string>,
  ];
  const added = [...now.difference(before)].join('+');
  const isEdit = link.segments.length === page.segments.length && now.isSupersetOf(before);
  return isEdit && /^\D+$/.test(added) ? `{page}+${added}` : undefined;
}

/** As `/post/print`, `/print/post` and `/shop/blue/red` are made from `/post` and `/shop/red`. */
function addedSegments(link: Parts, page: Parts): string | undefined {
  if (page.segments.length === 0) return undefined;
  let matched = 0;
  const added = link.segments.filter((segment) => {
    if (segment !== page.segments[matched]) return true;
    matched++;
    return false;
  });
  if (matched < page.segments.length || added.every((segment) => withoutIds(segment) === '*'))
    return undefined;
  return `{page}/${added.map(numbered).join('/')}${queryOf(link.parameters, withoutIds)}`;
}

/** As `/w/index.php?title=Tides&action=info` and `/wiki/Special:WhatLinksHere/Tides` name `/wiki/Tides`. */
function namingThePage(link: Parts, page: Parts): string | undefined {
  const name = nameOf(page);
  // The same name in a folder beside the page's is another version or language, with a text of its own.
  if (
    name.length < SHORTEST_NAME ||
    (link.parameters.length === 0 && link.segments.length <= page.segments.length)
  )
    return undefined;
  let isNamed = false;
  const marked = (part: string): string => {
    const prefix = folded(part).slice(0, -name.length);
    if (!folded(part).endsWith(name) || /[^:/]$/.test(prefix))
      return withoutIds(part) === '*' ? '*' : numbered(part);
    isNamed = true;
    return `${part.slice(0, prefix.length)}{page}`;
  };
  const text = `/${link.segments.map(marked).join('/')}${queryOf(link.parameters, marked)}`;
  return isNamed ? text : undefined;
}

function shapeOf({ segments, parameters }: Parts): UrlPattern {
  const path = segments.map((segment, at) =>
    at < segments.length - 1 || parameters.length > 0
      ? withoutIds(segment)
      : segment.replace(/^(\w+:)?.*$/s, '$1*'),
  );
  return { kind: 'shape', text: `/${path.join('/')}${queryOf(parameters, () => '*')}` };
}

function seriesOf({ segments, parameters }: Parts): string {
  const path = segments.map((segment) => (isDatePart(segment) ? '*' : withoutNumbers(segment)));
  return `/${path.join('/')}${queryOf(parameters, () => '*')}`;
}

/** What tells the page from its neighbours: the first value of its query, or else its last segment. */
function nameOf({ segments, parameters }: Parts): string {
  return folded(parameters[0]?.[1] ?? segments.at(-1) ?? '');
}

function choicesOf(url: string): Set<string> {
  const { segments, parameters } = partsOf(url);
  return new Set([
    ...segments.flatMap(wordsIn),
    ...parameters.flatMap(([name, value]) => listed(value).map((choice) => `${name}=${choice}`)),
  ]);
}

function listed(value: string): string[] {
  return value.split(/[,|+; ]/);
}

function wordsIn(segment: string): string[] {
  return segment.replace(/\.html?$/, '').split(/[,|+; _-]/);
}

function partsOf(url: string): Parts {
  // A scripted site's route has a path and a query of its own.
  const [path = '', ...queries] = targetOf(url).replace(/#!?/, '/#/').split('?');
  return {
    segments: path.split('/').filter(Boolean).map(decoded),
    parameters: [...new URLSearchParams(queries.join('&'))],
  };
}

function queryOf(parameters: Parts['parameters'], written: (value: string) => string): string {
  const pairs = new Set(parameters.map(([name, value]) => `${withoutNumbers(name)}=${written(value)}`));
  return pairs.size > 0 ? `?${[...pairs].sort().join('&')}` : '';
}

function has({ parameters }: Parts, name: string, value: string): boolean {
  return parameters.some((pair) => pair[0] === name && pair[1] === value);
}

function targetOf(url: string): string {
  return url.slice(siteOf(url).length);
}

function withoutIds(text: string): string {
  return TOKEN.test(text) || /^[\d.,:-]+$/.test(text) ? '*' : text;
}

/** `12.msg34` and `post-34` stand for all their kind, which is not that of `12`. */
function numbered(text: string): string {
  return withoutIds(text) === '*' ? NUMBER : text.replace(/\d+/g, NUMBER);
}

function withoutNumbers(text: string): string {
  return text.replace(/(%[\dA-F]{2})|\d+/g, (_, escaped) => escaped ?? '*');
}

function folded(name: string): string {
  return name.replaceAll(' ', '_');
}

function decoded(segment: string): string {
  return segment.includes('%')
    ? (new URLSearchParams(`_=${segment.replace(/[+&]/g, encodeURIComponent)}`).get('_') ?? '')
    : segment;
}
