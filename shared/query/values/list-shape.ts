/** What the pages of a list have in common, by which a page that is none of them shows. */
import { isTag, isText } from 'domhandler';
import { type AnyNode, walk } from '../../page/dom/dom.ts';
import type { Json } from '../plan/plan.ts';
import { MarkupNode } from './markup-node.ts';
import { withoutNumbers } from './repeats.ts';
import type { PageNode } from './values.ts';

const NO_ROW = /^(head|script|style|template|svg|select|nav|header|footer|aside)$/;
const NO_RESULTS =
  /\b(no|0) (more |further |matching )?(results?|items?|products?|posts?|entries|records|matches|hits|data)\b|nothing (was )?(found|here|to show)|out of range|keine (weiteren )?(ergebnisse|treffer)|aucun résultat|sin resultados|見つかりません/i;
const OUTAGE =
  /(down|closed|offline|unavailable) for (\w+ ){0,2}maintenance|(under|undergoing) (\w+ )?maintenance|maintenance (mode|in progress)|(service|site|server) (is )?(temporarily |currently )?(unavailable|down)|be (right back|back (soon|shortly))|wartungsarbeiten|en maintenance|en mantenimiento|in manutenzione|em manutenção|メンテナンス中|维护中|технические работы/i;
const MOST_NOTICE_TEXT = 500;
/** With no more text than this, a notice needs no heading. */
const ONE_OR_TWO_SENTENCES = 150;

/** Like elements that stand side by side, or the arrays at one path. */
interface Run {
  rows: number;
  /** Of all rows but the longest, since a page's layout also has like elements, one of which holds the list. */
  characters: number;
}

export class ListShape {
  /** On the model. 0 where it shows no list. */
  readonly rows: number;
  readonly #model: PageNode;
  readonly #items: string | undefined;
  readonly #kind: string | undefined;
  readonly #characters: number;

  /** Without the selector `items`, the rows are the model's largest run of like elements, or its largest array. */
  constructor(model: PageNode, items?: string) {
    this.#model = model;
    this.#items = items;
    const runs = items ? [] : [...runsOf(model)].filter(([, run]) => run.characters > 0);
    const [kind, run] = runs.sort(([, a], [, b]) => b.characters - a.characters)[0] ?? [];
    this.#kind = kind;
    this.#characters = run?.characters ?? 0;
    this.rows = this.rowsOn(model);
  }

  rowsOn(page: PageNode): number {
    if (this.#items) return page.findAll(this.#items).length;
    return this.#kind === undefined ? 0 : (runsOf(page).get(this.#kind)?.rows ?? 0);
  }

  lacksRows(page: PageNode): boolean {
    return (this.#items !== undefined || this.rows > 0) && this.rowsOn(page) === 0;
  }

  /** Whether a page is shorter than the model by the text of its rows, and so has nothing in their place. */
  isHollow(page: PageNode): boolean {
    return (this.#model.text()?.length ?? 0) - (page.text()?.length ?? 0) >= this.#characters;
  }

  /** Whether a page has no rows and is no empty list either, which says so or keeps the site's frame. */
  isForeign(page: PageNode): boolean {
    if (!this.lacksRows(page)) return false;
    const [model, text] = [this.#model, page.text()];
    if (!text || NO_RESULTS.test(text)) return false;
    if (!(page instanceof MarkupNode)) return model instanceof MarkupNode || statesError(page.toJson());
    if (!(model instanceof MarkupNode)) return true;
    const frame = new Set(frameOf(model));
    return !frameOf(page).some((part) => frame.has(part));
  }
}

/** Whether a page only says that its site is down, as for maintenance. */
export function isOutageNotice(page: PageNode): boolean {
  if (!(page instanceof MarkupNode)) return false;
  const text = page.text() ?? '';
  if (text.length > MOST_NOTICE_TEXT || page.findAll('li, td, article').length > 0) return false;
  const headings = page.findAll('title, h1').map((each) => each.text() ?? '');
  return [...headings, text.length <= ONE_OR_TWO_SENTENCES ? text : ''].some((line) => OUTAGE.test(line));
}

function statesError(value: Json): boolean {
  return Object.entries(value ?? {}).some(([name, field]) =>
    /^(errors?|fault)$/i.test(name)
      ? Boolean(field) && !/^(\[\]|\{\})$/.test(JSON.stringify(field))
      : /^(message|detail)$/i.test(name) && typeof field === 'string' && !/^(ok|success\w*|)$/i.test(field),
  );
}

/** The title, the headings, the links and the named containers. A link to the home page is on any notice too. */
function frameOf(page: MarkupNode): string[] {
  const labels = page.findAll('title, h1').map((each) => each.text() ?? '');
  const links = page.findAll('a[href]').map((each) => each.link('href') ?? '');
  const lists = page
    .findAll('ul, ol, table, form, div[id]')
    .map((each) => `${kindOf(each.node)}#${each.attr('id')}`);
  return [...labels, ...links.filter((url) => !/^\w+:\/\/[^/]+\/$/.test(url)), ...lists]
    .filter((part) => part !== '')
    .map(withoutNumbers);
}

function runsOf(page: PageNode): Map<string, Run> {
  return page instanceof MarkupNode ? elementRuns(page.node) : arrayRuns(page.toJson());
}

function arrayRuns(value: Json, path = '', runs = new Map<string, Run>()): Map<string, Run> {
  if (Array.isArray(value))
    runs.set(path, { rows: value.length, characters: JSON.stringify(value).length - 2 });
  else if (typeof value === 'object' && value !== null)
    for (const [name, field] of Object.entries(value)) arrayRuns(field, `${path}.${name}`, runs);
  return runs;
}

function elementRuns(root: AnyNode): Map<string, Run> {
  const runs = new Map<string, Run>();
  const open: { start: number; longest: Map<string, number> }[] = [];
  let characters = 0;
  const enter = (node: AnyNode): boolean => {
    if (isText(node)) characters += node.data.trim().length;
    if (!isTag(node)) return node === root;
    if (NO_ROW.test(node.name)) return false;
    if (node.name === 'img') characters++;
    open.push({ start: characters - Number(node.name === 'img'), longest: new Map() });
    return true;
  };
  walk(root, enter, (node) => {
    if (!isTag(node)) return;
    const length = characters - (open.pop()?.start ?? 0);
    const kind = `${kindOf(node.parent)} ${kindOf(node)}`;
    const siblings = open.at(-1)?.longest;
    const longest = siblings?.get(kind) ?? 0;
    siblings?.set(kind, Math.max(longest, length));
    const run = runs.get(kind) ?? { rows: 0, characters: 0 };
    runs.set(kind, { rows: run.rows + 1, characters: run.characters + Math.min(longest, length) });
  });
  return runs;
}

function kindOf(node: AnyNode | null): string {
  if (!node || !isTag(node)) return '';
  const names = node.attribs.class?.trim().split(/\s+/) ?? [];
  return `${node.name}.${withoutNumbers(names.find((name) => !/^(odd|even|first|last)$/.test(name)) ?? '')}`;
}

/** The two URLs that would follow, where one number tells a list's page from the one before. */
export function urlsAfter(before: string, url: string): string[] {
  const numbersIn = (text: string): RegExpExecArray[] => [
    ...text.matchAll(/(?<=[/?&])([\w%[\].-]*?(?:[=_-]|page|index|list)|p|)(\d{1,9})(?=$|[/&#]|\.[a-z])/gi),
  ];
  const [old, now] = [numbersIn(before), numbersIn(url)];
  const lackedBy = (others: RegExpExecArray[]) => (found: RegExpExecArray) =>
    !others.some(([text]) => text === found[0]);
  const [changed, ...more] = now.filter(lackedBy(old));
  if (!changed || more.length > 0) return [];
  const [text, name] = changed;
  const number = Number(changed[2]);
  const earlier = old.filter(lackedBy(now)).find((found) => found[1] === name);
  // A first page often has no number. The second is then page 1 or 2, or starts at the size of a page.
  const step = earlier ? number - Number(earlier[2]) : number <= 2 ? 1 : number;
  if (step <= 0) return [];
  return [1, 2].map(
    (steps) =>
      `${url.slice(0, changed.index)}${name}${number + steps * step}${url.slice(changed.index + text.length)}`,
  );
}

/** Whether two URLs differ as the pages of one list do: in their parameters, their numbers or a last `page/2`. */
export function mayFollow(before: string, url: string): boolean {
  const listOf = (text: string): string => withoutNumbers(text.replace(/(\/page\/\d+)?\/?([?#].*)?$/, ''));
  return listOf(before) === listOf(url);
}
