import { isTag, isText } from 'domhandler';
import { type Document, type Element, walk } from '../page/dom/dom.ts';
import { VIEWPORT } from '../page/layout/box-tree.ts';
import { normalizeUrl } from '../web/urls.ts';

const MAX_STYLESHEETS = 60;
const COMMENT = /\/\*[\s\S]*?(?:\*\/|$)/g;
const IMPORT =
  /@import\s*(?:url\(\s*)?(?:"([^"\n]{1,2000})"|'([^'\n]{1,2000})'|([^\s"');]{1,2000}))([^;{\n]{0,200})/gi;
const OTHER_MEDIUM = /^\s*(only\s+)?(print|speech|aural|handheld|braille)\b/i;
const MAX_WIDTH = /^\s*(?:(?:only\s+)?(?:screen|all)\s+and\s*)?\(\s*max-width\s*:\s*([\d.]+)px\s*\)\s*$/i;

export interface PageStyles {
  /** Normalized URLs of the stylesheets that a screen loads. */
  urls: string[];
  /** The text of each `<style>`. */
  inline: string[];
}

export function pageStyles(dom: Document, url: string): PageStyles {
  const hrefs: string[] = [];
  const inline: string[] = [];
  let base: string | undefined;
  walk(dom, (node) => {
    if (!isTag(node)) return node === dom;
    if (node.name === 'base') base ??= node.attribs.href;
    else if (node.name === 'link' && isScreenStylesheet(node)) hrefs.push(node.attribs.href ?? '');
    else if (node.name === 'style' && isForScreen(node.attribs.media)) {
      const css = node.children.map((child) => (isText(child) ? child.data : '')).join('');
      inline.push(css);
      hrefs.push(...importedHrefs(css));
    }
    return true;
  });
  return { urls: resolve(hrefs, (base && normalizeUrl(base, url)) || url), inline };
}

/** Normalized URLs of the stylesheets that a stylesheet imports for a screen. */
export function stylesheetImports(css: string, url: string): string[] {
  return resolve(importedHrefs(css), url);
}

function importedHrefs(css: string): string[] {
  if (!/@import/i.test(css)) return [];
  return [...css.replace(COMMENT, '').matchAll(IMPORT)]
    .filter((match) => isForScreen(match[4]?.replace(/^\s*\)/, '')))
    .slice(0, MAX_STYLESHEETS)
    .map((match) => match[1] ?? match[2] ?? match[3] ?? '');
}

function isScreenStylesheet({ attribs }: Element): boolean {
  const relations = attribs.rel?.toLowerCase().split(/\s+/) ?? [];
  const isOff = relations.includes('alternate') || attribs.disabled !== undefined;
  return relations.includes('stylesheet') && !isOff && isForScreen(attribs.media);
}

function isForScreen(media = ''): boolean {
  return !media
    .split(',')
    .every((query) => OTHER_MEDIUM.test(query) || Number(MAX_WIDTH.exec(query)?.[1]) < VIEWPORT.width);
}

function resolve(hrefs: string[], base: string): string[] {
  const urls = hrefs.flatMap((href) => (href.trim() && normalizeUrl(href, base)) || []);
  return [...new Set(urls)].slice(0, MAX_STYLESHEETS);
}
