import { render } from 'dom-serializer';
import type { ChildNode } from 'domhandler';
import { findAll } from 'domutils';
import type { Frame } from 'puppeteer-core';
import { baseUrl, parseHtml } from '../../page/dom/dom.ts';
import { serializeDom } from '../scripts/scripted-dom.ts';

const MARK = 'data-sitefold-frame';

/** A frame's markup. Each of the `shown` frames within it takes its element's place, as `<div data-frame="URL">`. */
export async function markupOf(frame: Frame, shown: ReadonlySet<Frame>): Promise<string> {
  const children = frame.childFrames().filter((child) => shown.has(child));
  for (const [place, child] of children.entries()) {
    await using element = await child.frameElement();
    await element?.evaluate((each, name, value) => each.setAttribute(name, value), MARK, String(place));
  }
  const html = await frame.evaluate(serializeDom);
  if (children.length === 0) return html;
  const dom = parseHtml(html);
  for (const element of findAll(({ attribs }) => MARK in attribs, dom.children)) {
    const child = children[Number(element.attribs[MARK])];
    if (!child) continue;
    const { [MARK]: _mark, src: _src, srcdoc: _srcdoc, ...attributes } = element.attribs;
    element.name = 'div';
    element.attribs = { ...attributes, 'data-frame': child.url() };
    element.children = bodyOf(await markupOf(child, shown), child.url());
  }
  // Outside a frameset, a parser keeps what stands in for its frames.
  for (const set of findAll(({ name }) => name === 'frameset', dom.children)) set.name = 'div';
  return render(dom, { encodeEntities: 'utf8' });
}

/** The content of a frame's body, with links that lead to the same places from any page. */
function bodyOf(html: string, url: string): ChildNode[] {
  const dom = parseHtml(html);
  const base = baseUrl(dom, url);
  for (const { attribs } of findAll(() => true, dom.children)) {
    for (const name of ['href', 'src', 'action']) {
      const link = attribs[name];
      if (link !== undefined) attribs[name] = URL.parse(link, base)?.href ?? link;
    }
  }
  return findAll(({ name }) => name === 'body', dom.children)[0]?.children ?? [];
}
