import { parseHtml } from '../../shared/page/dom/dom.ts';
import { domAreas } from '../../shared/page/layout/dom-areas.ts';
import { cookPage } from '../../shared/page/main-text/cook.ts';
import { finishPage } from '../../shared/page/main-text/main-text.ts';
import { gatherEvidence } from '../../shared/page/main-text/site-evidence.ts';
import { readBlocks } from '../../shared/page/text/blocks.ts';
import { packPage, unpackBlocks } from '../../shared/page/text/cooked-page.ts';
import { writePage } from '../../shared/page/text/page-writer.ts';
import { readShapes } from '../../shared/page/text/structure.ts';

const WORDS =
  `harbour tide ferry lantern meadow orchard granite river weaver market bridge winter signal barley
  copper valley mill station garden thunder island baker canal forest`.split(/\s+/);

/** Two sentences that no other seed gives. */
export function prose(seed) {
  const word = (at) =>
    WORDS[(seed * (at + 3) + at * at + Math.floor(seed / WORDS.length) * at) % WORDS.length];
  return `The ${word(0)} beside the ${word(1)} was rebuilt in ${1700 + seed}, when the ${word(2)} had failed for a second year. Nobody in the ${word(3)} remembers who paid for the ${word(4)}, but the accounts of the ${word(5)} survive.`;
}

export function cook(html) {
  const dom = parseHtml(html);
  return JSON.parse(JSON.stringify(cookPage(dom, domAreas(dom), 'http://pages.test/notes/page.html')));
}

export function extract(html) {
  const cooked = cook(html);
  return { text: cooked.text, ...finishPage(cooked) };
}

/** With every block chosen, whatever the model thinks of it. */
export function writeAll(html) {
  const dom = parseHtml(html);
  const { pageBlocks, elements } = readBlocks(dom, domAreas(dom));
  const verdict = {
    odds: new Float32Array(pageBlocks.blocks.length),
    headline: -1,
    slots: [],
    namedSlots: {},
  };
  const cooked = packPage(pageBlocks, readShapes(pageBlocks, elements), verdict, 'http://pages.test/notes/');
  const blocks = unpackBlocks(cooked);
  return { dom, pageBlocks, cooked, ...writePage(cooked, blocks, Array(blocks.length).fill(true)) };
}

export const markdownOf = (html) => writeAll(html).markdown;

export function extractSite(pages, templateOf = (_page) => 'one') {
  const sample = pages.map((html, page) => ({ cooked: cook(html), templateId: templateOf(page) }));
  const evidence = JSON.parse(JSON.stringify(gatherEvidence(sample)));
  return sample.map(({ cooked, templateId }) => finishPage(cooked, { evidence, templateId }));
}

const MENU = ['Home', 'Archive', 'Walks', 'About us', 'Contact'].map(
  (name) => `<a href="/${name}">${name}</a>`,
);
const LEGAL = 'Copyright 2021 Parish Notes. All rights reserved.';

export const FRAMES = {
  landmarks: (content) =>
    `<title>Parish Notes</title><header><nav><ul><li>${MENU.join('<li>')}</ul></nav></header><main><article>${content}</article></main><footer><p>${LEGAL}</footer>`,
  'an article alone': (content) =>
    `<title>Notes</title><nav>${MENU.join(' ')}</nav><article>${content}</article><footer>${LEGAL}</footer>`,
  'named divs': (content) =>
    `<title>Parish Notes</title><div id=menu>${MENU.join(' | ')}</div><div id=content>${content}</div><div id=footer>${LEGAL}</div>`,
  'nameless divs': (content) =>
    `<div><ul><li>${MENU.join('<li>')}</ul></div><div>${content}</div><div><small>${LEGAL}</small></div>`,
  'a layout table': (content) =>
    `<table><tr><td width=150>${MENU.join('<br>')}<td>${content}<tr><td colspan=2>${LEGAL}</table>`,
};

/** A page whose article has this markup between two paragraphs. */
export function article(markup) {
  return FRAMES.landmarks(`<h1>The old mill</h1><p>${prose(1)}</p>${markup}<p>${prose(2)}</p>`);
}
