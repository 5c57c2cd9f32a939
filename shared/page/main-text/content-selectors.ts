import { select } from 'cheerio-select';
import { isTag } from 'domhandler';
import { breaksWords, type Document, type Element } from '../dom/dom.ts';
import type { PageAreas } from '../layout/areas.ts';
import type { PageBlocks } from '../text/page-blocks.ts';

/** A user's word on what is content on a site. Both are CSS selectors. */
export interface ContentRule {
  /** A host, with a port if it matters, or a suffix such as `.example.com`. Without it the rule is for every site. */
  site?: string | undefined;
  content?: string | undefined;
  except?: string | undefined;
}

/** The elements of a page that its site's rule selects. */
export interface Selection {
  content: Set<Element>;
  except: Set<Element>;
}

/** What a selection says of a block. Undefined leaves it to the model. */
export type Ruling = 'content' | 'excepted' | 'outside' | undefined;

/** A PDF, an Office file or a plain text has no frame. All of it is content but its running heads. */
export const WHOLE_DOCUMENT: ContentRule[] = [{ content: 'body', except: 'footer' }];

// cheerio-select is typed against an older domhandler, whose nodes have the same shape.
function find(selector: string | undefined, dom: Document): Set<Element> {
  return new Set(selector ? (select(selector, dom as never) as unknown as Element[]) : []);
}

function coversSite(site: string | undefined, { host, hostname }: URL): boolean {
  if (site === undefined) return true;
  if (site.startsWith('.')) return `.${hostname}`.endsWith(site);
  return [host, hostname].some((name) => name.replace(/^www\./, '') === site.replace(/^www\./, ''));
}

/** By the first rule for the page's site. */
export function selectContent(
  rules: readonly ContentRule[] | undefined,
  dom: Document,
  url: string,
): Selection | undefined {
  const rule = rules?.find(({ site }) => coversSite(site, new URL(url)));
  return rule && { content: find(rule.content, dom), except: find(rule.except, dom) };
}

/** An excepted element inside a line leaves the main text as a hidden one does, and the rest of the line stays. */
export function hideExcepted(areas: PageAreas, selection: Selection | undefined): PageAreas {
  const isInline = (element: Element): boolean =>
    !breaksWords(element) && areas.display.get(element) !== 'block';
  const inline = [...(selection?.except ?? [])].filter(isInline);
  return inline.length === 0 ? areas : { ...areas, hidden: new Set([...areas.hidden, ...inline]) };
}

/** By block. Where `content` selects no text, as on a page of another template, only `except` holds. */
export function rulingsOf(
  { content, except }: Selection,
  { blocks, containers }: PageBlocks,
  elements: (Element | undefined)[],
): Ruling[] {
  const containerOf = new Map(elements.map((element, container) => [element, container]));
  const parentOf = (element: Element): Element | undefined =>
    element.parent && isTag(element.parent) ? element.parent : undefined;
  const rulings: Ruling[] = [];
  for (const [index, { parent }] of containers.entries()) {
    let ruling = rulings[parent];
    for (
      let at = elements[index];
      at && at !== elements[parent] && ruling !== 'excepted';
      at = parentOf(at)
    ) {
      if (except.has(at)) ruling = 'excepted';
      else if (content.has(at)) ruling = 'content';
    }
    rulings.push(ruling);
  }
  // Content inside a line, such as a price in a `<span>`, brings its line along.
  for (const element of content) {
    let at: Element | undefined = element;
    while (at && !containerOf.has(at) && !breaksWords(at)) at = parentOf(at);
    const container = at && containerOf.get(at);
    if (container !== undefined) rulings[container] ??= 'content';
  }
  const hasContent = blocks.some(({ container }) => rulings[container] === 'content');
  return blocks.map(({ container }) => rulings[container] ?? (hasContent ? 'outside' : undefined));
}
