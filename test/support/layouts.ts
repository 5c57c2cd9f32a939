import { isText } from 'domhandler';
import { afterAll } from 'vitest';
import { ChromiumRenderer } from '../../shared/browser/render/chromium-renderer.ts';
import { parseHtml, walk } from '../../shared/page/dom/dom.ts';
import { areaAt } from '../../shared/page/layout/areas.ts';
import { layOutPage } from '../../shared/templates/page-layout.ts';

export const SITE = 'http://site.localhost';
export const LAYOUT_SETTINGS = { render: 'miss', coherence: 6, auditPercent: 0, maxTemplatesPerSite: 200 };

export const sentences = (word, count = 3) =>
  `${word} is what this sentence is about, and it runs on for long enough to be read as prose. `.repeat(
    count,
  );

export const links = (word, count = 5) =>
  `<ul>${Array.from({ length: count }, (_, n) => `<li><a href="/${n}">${word} ${n}</a></li>`).join('')}</ul>`;

/** A renderer for the whole test file. */
export function sharedRenderer(options) {
  const renderer = new ChromiumRenderer(options);
  afterAll(() => renderer.close());
  return renderer;
}

/** A site with one stylesheet, `/site.css`, whose pages are laid out in turn as a crawl does it. */
export function siteLayouts(renderer, css = '', settings = {}) {
  const templates = [];
  let pages = 0;
  async function layOut(html, overrides = {}) {
    const url = `${SITE}/page-${pages++}`;
    const dom = parseHtml(html);
    const input = { url, dom, templates, settings: { ...LAYOUT_SETTINGS, ...settings, ...overrides } };
    let result = layOutPage(input);
    if (result.kind === 'render') {
      const rendering = await renderer.render({ url, html, stylesheets: { [`${SITE}/site.css`]: css } });
      result = layOutPage({ ...input, rendering });
    }
    if (result.founded) templates.push(JSON.parse(JSON.stringify(result.founded)));
    return { ...result, ...inspect(dom, result.areas) };
  }
  return { templates, layOut };
}

export const styledPage = (body, title = 'A page') =>
  `<!DOCTYPE html><title>${title}</title><link rel="stylesheet" href="/site.css">${body}`;

/** Looks areas up by a piece of their text. */
export function inspect(dom, areas) {
  const find = (text) => {
    let found;
    walk(dom, (node) => {
      if (isText(node) && node.parent.name !== 'title' && node.data.includes(text)) found ??= node;
    });
    if (!found) throw new Error(`No text has "${text}"`);
    return found;
  };
  const isHidden = (text) => {
    for (let node = find(text); node; node = node.parent) if (areas.hidden.has(node)) return true;
    return false;
  };
  const area = (text) => areaAt(areas, find(text));
  return { dom, find, area, isHidden, role: (text) => area(text).role };
}
