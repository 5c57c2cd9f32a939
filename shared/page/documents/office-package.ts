import { isTag, isText } from 'domhandler';
import { type AnyNode, type Element, escapeHtml, walk } from '../dom/dom.ts';
import type { OfficeContent } from './office-content.ts';
import { elementsNamed, listedParts, openParts, ownText, type Parts } from './office-parts.ts';
import { workbookHtml } from './workbook.ts';

/** The elements of Word, PowerPoint and OpenDocument that have a plain counterpart in HTML. */
const TAGS = new Map(
  Object.entries({
    table: 'w:tbl a:tbl table:table',
    tr: 'w:tr a:tr table:table-row',
    td: 'w:tc a:tc table:table-cell table:covered-table-cell',
    p: 'w:p a:p text:p',
    ul: 'text:list',
    li: 'text:list-item',
    br: 'w:br w:cr a:br text:line-break',
  }).flatMap(([tag, names]) => names.split(' ').map((name) => [name, tag] as const)),
);
const SPACES = new Set(['w:tab', 'text:tab', 'text:s']);
const TEXT_HOLDERS = /^(w:t|a:t|m:t|text:.*)$/;
/** Ruby readings, deleted text, remarks, styles, and the second copy that is kept for older programs. */
const UNREAD = new Set(
  `w:rt w:del w:moveFrom w:pPr mc:Fallback text:ruby-text text:tracked-changes text:note-citation office:annotation
  office:automatic-styles presentation:notes`.split(/\s+/),
);
const MAX_REPEATS = 100;

/** Reads docx, pptx, xlsx and OpenDocument files. What the archive holds decides which it is. */
export function readOfficePackage(bytes: Uint8Array): OfficeContent {
  const parts = openParts(bytes);
  const slides = listedParts(parts, 'ppt/presentation.xml', 'p:sldId');
  const headings = headingStyles(parts);
  const flowing = ['word/document.xml', 'word/footnotes.xml', 'word/endnotes.xml', 'content.xml'].map(parts);
  const properties = ['docProps/core.xml', 'meta.xml'].map(parts);
  const property = (name: string): string =>
    ownText(properties.flatMap((part) => elementsNamed(part, name))[0]);
  return {
    body:
      [...flowing, ...slides.map(({ part }) => part)].map((part) => htmlOf(part, headings)).join('') +
      workbookHtml(parts),
    title: property('dc:title'),
    author: property('meta:initial-creator') || property('dc:creator'),
    language: property('dc:language'),
  };
}

/** A style's ID depends on the language of Word, and its name does not. */
function headingStyles(parts: Parts): Map<string | undefined, string> {
  const styles = elementsNamed(parts('word/styles.xml'), 'w:style').flatMap((style) => {
    const match = /^(?:title|heading ([1-6]))$/i.exec(childOf(style, 'w:name')?.attribs['w:val'] ?? '');
    return match ? [[style.attribs['w:styleId'], `h${match[1] ?? 1}`] as const] : [];
  });
  return new Map(styles);
}

function htmlOf(part: AnyNode, headings: Map<string | undefined, string>): string {
  const html: string[] = [];
  const open: { element: Element; tag: string; start: number }[] = [];
  const enter = (node: AnyNode): boolean => {
    if (isText(node) && TEXT_HOLDERS.test((node.parent as Element).name)) html.push(escapeHtml(node.data));
    if (!isTag(node)) return true;
    if (SPACES.has(node.name)) html.push(' ');
    const tag = tagOf(node, headings);
    if (tag && tag !== 'br') open.push({ element: node, tag, start: html.length });
    if (tag) html.push(`<${tag}${columnSpan(node)}>`);
    return !UNREAD.has(node.name);
  };
  const leave = (node: AnyNode): void => {
    const last = open.at(-1);
    if (last?.element !== node) return;
    open.pop();
    html.push(`</${last.tag}>\n`);
    // OpenDocument writes equal neighbours once, and fills each row with a thousand empty cells in that way.
    const repeats = Number(last.element.attribs['table:number-columns-repeated']);
    const cell =
      repeats > 1 && repeats <= MAX_REPEATS && html.length - last.start < 10 ? html.slice(last.start) : [];
    if (cell.length > 0) html.push(cell.join('').repeat(repeats - 1));
  };
  walk(part, enter, leave);
  return html.join('');
}

function tagOf(element: Element, headings: Map<string | undefined, string>): string | undefined {
  if (element.name === 'text:h')
    return `h${/^[1-6]$/.exec(element.attribs['text:outline-level'] ?? '') ?? 1}`;
  if (element.name === 'a:p' && isSlideTitle(element)) return 'h2';
  const properties = element.name === 'w:p' ? childOf(element, 'w:pPr') : undefined;
  const style = childOf(properties, 'w:pStyle')?.attribs['w:val'];
  if (style && headings.has(style)) return headings.get(style);
  if (childOf(properties, 'w:numPr') || /^List(Bullet|Number)/.test(style ?? '')) return 'li';
  return TAGS.get(element.name);
}

function isSlideTitle(paragraph: Element): boolean {
  const placeholder = childOf(paragraph.parent?.parent as Element | undefined, 'p:nvSpPr', 'p:nvPr', 'p:ph');
  return /^(title|ctrTitle)$/.test(placeholder?.attribs.type ?? '');
}

/** Only Word leaves out the cells that a merged cell covers. */
function columnSpan(element: Element): string {
  const span = element.name === 'w:tc' && Number(childOf(element, 'w:tcPr', 'w:gridSpan')?.attribs['w:val']);
  return span ? ` colspan="${span}"` : '';
}

function childOf(element: Element | undefined, ...path: string[]): Element | undefined {
  return path.reduce(
    (parent, name) => parent?.children.find((child): child is Element => isTag(child) && child.name === name),
    element,
  );
}
