/** Finds the repeated records of a page of search results, with no knowledge of the site. */
import { isTag, isText } from 'domhandler';
import { type AnyNode, type Document, type Element, isUnread, walk } from '../dom/dom.ts';
import { textOf } from '../inline/text-of.ts';
import {
  type Content,
  contentOf,
  type Group,
  isSearchBox,
  namesOf,
  scoredGroup,
  signatureOf,
} from './result-groups.ts';

const CHROME_TAGS = new Set([
  'head',
  'nav',
  'aside',
  'footer',
  'select',
  'datalist',
  'thead',
  'button',
  'label',
]);
const CHROME =
  /(?:^|[\s_-])(?:nav|navbar|navigation|menu|sidebar|aside|footer|contentinfo|banner|breadcrumbs?|pager|pagination|paging|facets?|filters?|toc|\w*tools)(?:$|\s)/i;
const NOTHING_FOUND =
  /\b(?:no|0|zero) (?:\w+ ){0,2}(?:results?|match(?:es)?|hits|records|items)\b|nothing (?:was )?found|not (?:match|find|return) any|no \w+ (?:were |was )?(?:found|match)|keine (?:treffer|ergebnisse)|aucun résultat|sin resultados|見つかりません|(?:該当|一致).{0,20}ありません|(?<![\d,])0\s*件/i;
const RECORD_TAGS = new Set([
  'li',
  'tr',
  'dt',
  'article',
  'div',
  'section',
  'p',
  'a',
  'table',
  'dl',
  'h2',
  'h3',
  'h4',
]);

/** The group of like siblings that holds the most text, weighed by the signs of being results. None, if none does. */
export function findRecords(dom: Document, url: string): Element[] {
  const terms = termsAskedFor(dom, url);
  const contents = new Map<AnyNode, Content>();
  const groups: Group[] = [];
  let saysNothingFound = false;
  const leave = (node: AnyNode): void => {
    const content = contentOf(node, contents, terms);
    contents.set(node, content);
    if (!isTag(node)) return;
    if (content.links === 0 && content.length > 0 && content.length < 150 && node.children.some(isText)) {
      saysNothingFound ||= NOTHING_FOUND.test(ownWords(node));
    }
    const children = node.children.filter(
      (child): child is Element => isTag(child) && RECORD_TAGS.has(child.name),
    );
    for (const siblings of Map.groupBy(children, signatureOf).values())
      groups.push(scoredGroup(siblings, contents));
  };
  walk(dom, (node) => !isTag(node) || !isChrome(node), leave);
  const best = groups.reduce((a, b) => (b.score > a.score ? b : a), { records: [], score: 0 });
  const isConvincing = best.records.some(
    (record) => contents.get(record)?.hasTerm && contents.get(record)?.links,
  );
  return saysNothingFound && !(isConvincing && best.records.length > 2) ? [] : best.records;
}

/** The link that names a record: one in a heading, or else the first with a few letters. Failing that, its first cell. */
export function titleOf(record: Element): Element {
  const elements: Element[] = [];
  walk(record, (node) => (isTag(node) ? elements.push(node) : true));
  const isHeading = (node: AnyNode | null): boolean =>
    node !== null && isTag(node) && /^h[1-6]$/.test(node.name);
  const worded = elements
    .slice(0, 200)
    .filter((element) => element.name !== 'div' && /\p{L}/u.test(textOf(element)));
  const links = worded.filter(({ name, attribs }) => name === 'a' && attribs.href !== undefined);
  return (
    links.find((link) => isHeading(link.parent) || link.children.some(isHeading)) ??
    links[0] ??
    worded.find((element) => isHeading(element) || element.name === 'td') ??
    record
  );
}

/** The values of the parameters that are named as a search's are. */
export function searchedIn(url: string): string[] {
  const parameters = url.includes('?') ? [...(URL.parse(url)?.searchParams ?? [])] : [];
  return parameters.flatMap(([name, value]) =>
    /^(q|s|k|kw|p)$|query|search|term|word|text|title|name/i.test(name) ? value : [],
  );
}

/** What the page's search boxes and its address say was asked for. */
function termsAskedFor(dom: Document, url: string): string[] {
  const values: string[] = [];
  walk(dom, (node) => {
    if (isTag(node) && isSearchBox(node)) values.push(node.attribs.value ?? '');
  });
  if (!values.some(Boolean)) values.push(...searchedIn(url));
  return (
    values
      .join(' ')
      .toLowerCase()
      .match(/\p{L}[\p{L}\p{N}]+|\p{sc=Han}|\d{4,}/gu) ?? []
  ).slice(0, 10);
}

/** A wrapper such as `with-sidebar` holds the results too. */
function isChrome(element: Element): boolean {
  if (isUnread(element) || CHROME_TAGS.has(element.name) || 'hidden' in element.attribs) return true;
  const names = namesOf(element).replace(/\b(?:has|with|no|show)[_-]\S+/gi, '');
  return !['html', 'body', 'main', 'form'].includes(element.name) && CHROME.test(names);
}

function ownWords({ children }: Element): string {
  return children
    .map((child) =>
      isText(child) ? child.data : isTag(child) && child.children.length === 1 ? textOf(child) : ' ',
    )
    .join('')
    .replace(/\s+/g, ' ');
}
