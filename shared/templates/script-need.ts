import { isTag, isText } from 'domhandler';
import { saysLoading } from '../page/access/words.ts';
import { type AnyNode, type Document, type Element, type Text, walk } from '../page/dom/dom.ts';
import { countCharacters } from '../page/layout/outline.ts';

/** With more text than this a page is worth having as it is. */
const ENOUGH_CHARACTERS = 400;
/** Beside this much text, what is loading is a widget, such as reviews or comments. */
const A_WHOLE_ARTICLE = 3000;
const A_HEADING_OR_TWO = 150;
const NEXT_TO_NOTHING = 25;
/** An inline script with none of these cannot be what writes the page. */
const WRITES_CONTENT =
  /document\s*\.\s*write|innerHTML|innerText|textContent|\.append|\.prepend|insertAdjacent|insertBefore|replaceChildren|createElement|\bimport\b|\.html\(|\.render\(/;
const MOUNT_POINT =
  /^(_*(root|app|application|next|nuxt|main|content|container|view|mount|outlet|page)|.+[-_](root|app|mount)|(app|root|main|page)[-_].+)$/i;
const NOT_CONTENT = /^(head|style|template|noscript|noframes|svg|select|nav|header|footer)$/;
const OWN_CONTENT = /^(frameset|form|img|video|embed|object|a)$/;
/** A script that sends the browser elsewhere. */
const LEAVES = /\blocation\s*(\.\s*(href|pathname)\s*)?=[^=]|\blocation\s*\.\s*(replace|assign)\s*\(/;
/** A word here is a label or a quotation, and no placeholder. */
const NOT_PLACEHOLDER = /^(aside|a|button|label|option|pre|code|kbd|samp|q|dt|th|dialog)$/;
const HIDDEN = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const PLEA =
  /(enable|requires?|needs?|turn on|without)\s+javascript|javascript\s*(is\s+(required|disabled)|must be|を有効)/i;
const APOLOGY =
  /application error|something went wrong|error (has )?occurred|(failed|unable) to (load|fetch)/i;

/** What a page shows with scripts off, outside its header, footer and navigation. */
interface Survey {
  characters: number;
  hasProgram: boolean;
  hasMountPoint: boolean;
  /** An empty container with an ID. */
  hasGap: boolean;
  /** A word that something is loading. */
  hasPlaceholder: boolean;
  mayLeave: boolean;
  hasPlea: boolean;
  hasApology: boolean;
  hasOwnContent: boolean;
}

/** Whether a page lacks content without its scripts. The weaker the sign that they write it, the less text it may have. */
export function needsScripts(dom: Document): boolean {
  const { characters, hasProgram, hasMountPoint, hasGap, hasPlea, hasOwnContent, ...signs } = survey(dom);
  if (signs.mayLeave && characters < A_HEADING_OR_TWO) return true;
  if (!hasProgram) return false;
  if (signs.hasPlaceholder) return characters <= A_WHOLE_ARTICLE;
  if (hasMountPoint) return characters <= ENOUGH_CHARACTERS;
  if (hasGap) return characters < A_HEADING_OR_TWO;
  return characters < NEXT_TO_NOTHING && (hasPlea || !hasOwnContent);
}

/** Whether a page is still only a frame, once its scripts have had their chance. */
export function isEmptyShell(dom: Document): boolean {
  const { characters, hasMountPoint, hasPlaceholder } = survey(dom);
  return characters < (hasMountPoint || hasPlaceholder ? A_HEADING_OR_TWO : NEXT_TO_NOTHING);
}

/** Whether a page shows only the place that its scripts were to fill, or their apology. A lone picture is content. */
export function awaitsScripts(dom: Document): boolean {
  const { characters, hasApology } = survey(dom);
  return hasApology ? characters < A_HEADING_OR_TWO : isEmptyShell(dom) && needsScripts(dom);
}

function survey(dom: Document): Survey {
  const found = {
    characters: 0,
    hasProgram: false,
    hasMountPoint: false,
    hasGap: false,
    hasPlaceholder: false,
    mayLeave: false,
    hasPlea: false,
    hasApology: false,
    hasOwnContent: false,
  };
  let aside: AnyNode | undefined;
  const readText = (node: Text): void => {
    const text = node.data;
    found.hasPlaceholder ||= !aside && isPlaceholder(node);
    found.hasApology ||= !aside && found.characters < A_HEADING_OR_TWO && APOLOGY.test(text);
    if (found.characters <= ENOUGH_CHARACTERS && text.length < ENOUGH_CHARACTERS && PLEA.test(text))
      found.hasPlea = true;
    else if (!aside) found.characters += countCharacters(text);
  };
  walk(
    dom,
    (node) => {
      if (found.characters > A_WHOLE_ARTICLE) return false;
      if (isText(node)) readText(node);
      if (!isTag(node)) return node === dom;
      if (node.name === 'script') found.hasProgram ||= isProgram(node);
      found.mayLeave ||= found.characters < A_HEADING_OR_TWO && mayLeave(node);
      if (node.name === 'script' || node.name === 'style') return false;
      if (NOT_CONTENT.test(node.name)) aside ??= node;
      if (aside || found.characters > ENOUGH_CHARACTERS) return true;
      found.hasMountPoint ||= isMountPoint(node);
      found.hasGap ||= isGap(node);
      found.hasOwnContent ||= OWN_CONTENT.test(node.name);
      return true;
    },
    (node) => {
      if (node === aside) aside = undefined;
    },
  );
  return found;
}

function isProgram(script: Element): boolean {
  const { src, type = '' } = script.attribs;
  if (!/^(|module|.*(java|ecma)script.*)$/i.test(type.trim())) return false;
  return (
    src !== undefined || script.children.some((child) => isText(child) && WRITES_CONTENT.test(child.data))
  );
}

function mayLeave({ name, attribs, children: [code] }: Element): boolean {
  if (name === 'body') return LEAVES.test(attribs.onload ?? '');
  return name === 'script' && code !== undefined && isText(code) && LEAVES.test(code.data);
}

function isPlaceholder(text: Text): boolean {
  if (!saysLoading(text.data)) return false;
  const holder = text.parent;
  if (!holder || !isTag(holder)) return false;
  // Without its dots, the word may be a heading, an item or a part of a sentence.
  const standsAlone =
    /^(div|p|span|main|section|body)$|-/.test(holder.name) &&
    !holder.children.some((child) => child !== text && isText(child) && child.data.trim() !== '');
  if (!standsAlone && !/(\.\.|…)\s*$/.test(text.data)) return false;
  for (let node: AnyNode | null = holder; node && isTag(node); node = node.parent) {
    const { name, attribs } = node;
    if (NOT_PLACEHOLDER.test(name) || attribs.hidden !== undefined || HIDDEN.test(attribs.style ?? ''))
      return false;
  }
  return true;
}

function isMountPoint(element: Element): boolean {
  const { name, attribs } = element;
  const isNamed =
    name === 'main' ||
    (name === 'div' && MOUNT_POINT.test(attribs.id ?? '')) ||
    (name.includes('-') && MOUNT_POINT.test(name)) ||
    attribs['ng-view'] !== undefined;
  return isNamed && isEmpty(element);
}

function isGap(element: Element): boolean {
  return (
    /^(div|ul|ol|table|tbody|section|article)$/.test(element.name) &&
    element.attribs.id !== undefined &&
    isEmpty(element)
  );
}

function isEmpty({ children }: Element): boolean {
  return children.every((child) => (isText(child) ? child.data.trim() === '' : !isTag(child)));
}
