import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { textOf } from '../../../shared/page/inline/text-of.ts';
import { nodesOf } from '../../../shared/page/layout/areas.ts';
import { domAreas } from '../../../shared/page/layout/dom-areas.ts';
import { outlineOf } from '../../../shared/page/layout/outline.ts';
import { segment } from '../../../shared/page/layout/segmentation.ts';
import { sightsOf } from '../../../shared/page/layout/sight.ts';
import { links, SITE, sentences, sharedRenderer, siteLayouts, styledPage } from '../../support/layouts.ts';

const renderer = sharedRenderer();
const layOut = (body, css, settings) => siteLayouts(renderer, css, settings).layOut(styledPage(body));

const story = `<h1>Tides</h1><p>${sentences('Ebb')}</p><p>${sentences('Flood')}</p>`;
const aside = `<p>${sentences('Weather', 1)}</p>${links('Harbour')}`;
const columns = `<div class="a"><div class="b">${aside}</div><div class="c">${story}</div></div>`;

test.each([
  ['floats', columns, '.b{float:left;width:250px}.c{margin-left:280px}'],
  ['flex', columns, '.a{display:flex;gap:30px}.b{flex:0 0 250px}'],
  ['grid', columns, '.a{display:grid;grid-template-columns:250px 1fr;gap:30px}'],
  ['a table', `<table><tr><td width=250>${aside}<td>${story}</table>`, ''],
])('columns made with %s are apart, and the narrow one is a sidebar', async (_, body, css) => {
  const page = await layOut(body, css);
  expect(['Weather', 'Tides', 'Ebb'].map(page.role)).toEqual(['sidebar', 'title', 'main']);
  expect(page.area('Flood')).toBe(page.area('Ebb'));
  expect(page.area('Weather').rect.x + page.area('Weather').rect.width).toBeLessThan(page.area('Ebb').rect.x);
});

test('the same markup with no columns has no sidebar', async () => {
  expect((await layOut(columns, '')).role('Weather')).not.toBe('sidebar');
});

const pair = (between = '') =>
  `<div class="a">${sentences('One', 12)}</div>${between}<div class="b">${sentences('Two', 12)}</div>`;

test.each([
  ['a wide gap', pair(), '.b{margin-top:80px}'],
  ['a rule', pair('<hr>'), ''],
  ['a border', pair(), '.b{border-top:1px solid}'],
  ['a change of background', pair(), '.b{background:#cde}'],
  ['a larger font', pair(), '.b{font-size:24px}'],
])('%s makes a separator heavier', async (_, body, css) => {
  const [plain, parted] = [await layOut(pair(), ''), await layOut(body, css)];
  expect(parted.areas.areas[0].coherence).toBeLessThan(plain.areas.areas[0].coherence);
});

test('a heading stays with the text under it, and a listing with the text round it', async () => {
  const section = (name) =>
    `<h2>${name}</h2><p>${sentences(`${name}-text`, 6)}</p><pre>${name}-code\n\n\n.</pre><p>${name}-end</p>`;
  const page = await layOut(`<h1>Top</h1>${section('First')}${section('Second')}`, 'pre{background:#eee}');
  expect(new Set(['Second', 'Second-text', 'Second-code', 'Second-end'].map(page.area)).size).toBe(1);
  expect(page.area('First-end')).not.toBe(page.area('Second'));
});

test('an area has its grid cell, background, font statistics and nodes', async () => {
  const page = await layOut(
    `<div class="a">${['N', 'E', 'S', 'W'].map((name) => `<div class="${name}">${sentences(`Tile ${name}`)}</div>`).join('')}</div>`,
    `.a{display:grid;grid-template:300px 300px/500px 500px;gap:10px 90px}.a>div{border:1px solid}
     .E{background:#102030;font:italic bold 20px sans-serif}`,
  );
  const tile = page.area('Tile E');
  expect(tile).toMatchObject({
    rect: { x: 598, y: 8, width: 500, height: 300 },
    background: '#102030',
    font: { size: 20, weight: 700, italic: 1, underlined: 0 },
    cell: { columns: 1, rows: 1 },
  });
  expect(page.area('Tile N').rect.y).toBeLessThan(page.area('Tile S').rect.y);
  expect(nodesOf(page.areas, tile.id).map(textOf)).toEqual([sentences('Tile E').trim()]);
  expect(nodesOf(page.areas, 0)).toHaveLength(4);
});

test('a button pinned to a corner does not stretch the area that it is written in', async () => {
  const page = await layOut(
    `<div class="a">${sentences('Pinned', 1)}<button>Top</button></div><div class="b">${sentences('Two', 12)}</div>`,
    '.a{width:400px}.b{margin-top:90px;background:#cde}button{position:fixed;right:0;bottom:0}',
  );
  expect(page.area('Pinned').rect.width).toBeLessThanOrEqual(400);
});

test('a stored box tree is cut again with no browser, finer as the permitted coherence rises', async () => {
  const html = styledPage(columns + pair('<hr>'));
  const stylesheets = { [`${SITE}/site.css`]: '.a{display:flex}' };
  const stored = JSON.stringify((await renderer.render({ url: `${SITE}/`, html, stylesheets })).boxes);
  const cuts = [1, 6, 10].map((permitted) => segment(sightsOf(JSON.parse(stored)), permitted).areas);
  expect(cuts[0].length).toBeLessThan(cuts[1].length);
  expect(cuts[1].length).toBeLessThan(cuts[2].length);
  for (const { coherence, parentId } of cuts[2].slice(1)) {
    expect(coherence).toBeGreaterThanOrEqual(cuts[2][parentId].coherence);
  }
});

test('what CSS hides for good is hidden, and what a click or a script would show is not', async () => {
  const gone = ['none', 'invisible', 'offscreen', 'clipped', 'modal', 'narrow-only'];
  const page = await layOut(
    `${story}${gone.map((name) => `<div class="${name}">(${name})</div>`).join('')}
     <div class="invisible"><p class="again">(again)</p></div><div class="contents"><p>(contents)</p></div>
     <div><div class="tab-pane none">(tab)</div></div><details><summary>More</summary><p>(details)</p></details>
     <button aria-controls="x">Open</button><div id="x" class="none">(controlled)</div>
     <div class="fade">(fade)</div><div class="far"><p>(far)</p></div>`,
    `.none,.modal{display:none}.invisible{visibility:hidden}.again{visibility:visible}.contents{display:contents}
     .offscreen{position:absolute;left:-9999px}.clipped{position:absolute;width:1px;height:1px;overflow:hidden}
     @media (min-width:600px){.narrow-only{display:none}}.far{margin-top:9000px;content-visibility:auto}
     .fade{animation:in 99s}@keyframes in{0%,99%{visibility:hidden}}`,
  );
  const shown = ['again', 'contents', 'tab', 'details', 'controlled', 'fade', 'far'];
  expect([...gone, ...shown].filter((name) => page.isHidden(`(${name})`))).toEqual(gone);
});

test.each(['body{display:none}', 'html{visibility:hidden}', '.a{display:none}'])(
  'a page cloaked with %s until its scripts run keeps its text',
  async (css) => {
    const page = await layOut(`<div class="a">${story}</div>`, css);
    expect([page.isHidden('Ebb'), page.role('Ebb')]).toEqual([false, 'main']);
  },
);

test('elements that CSS makes blocks or inline are told', async () => {
  const page = await layOut(
    '<span class="a">one</span><div class="b">two</div><b>three</b>',
    '.a{display:block}.b{display:inline}',
  );
  expect([...page.areas.display].map(([element, display]) => [textOf(element), display])).toEqual([
    ['one', 'block'],
    ['two', 'inline'],
  ]);
});

test('a page nested deeper than the browser goes, and one with thousands of blocks, keep all their text', async () => {
  const deep = await layOut(`${'<div>x'.repeat(1500)}deepest`, '');
  expect([deep.layout, deep.isHidden('deepest'), deep.role('deepest')]).toEqual(['rendered', false, 'main']);
  const wide = await layOut(
    '<div><h2>Item</h2>text</div>'.repeat(1200),
    'div{border:1px solid;height:200px}',
  );
  expect(wide.areas.areas.length).toBeLessThan(1000);
  expect(JSON.stringify(wide.founded).length).toBeLessThan(200_000);
});

const TAGS = [
  'div',
  'p',
  'span',
  'a href=x',
  'nav',
  'h1',
  'li',
  'table',
  'td',
  'form',
  'footer',
  'main',
  'details',
  'select',
];
const CSS = `.f{float:left;width:200px}.x{display:flex}.n{display:none}.p{position:absolute;top:0}.k{background:red;border:1px solid}
  .c{display:contents}.o{overflow:hidden;height:9px}`;
const { markup } = fc.letrec((tie) => ({
  markup: fc.array(tie('node'), { maxLength: 5 }).map((nodes) => nodes.join('')),
  node: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('word', sentences('Long'), '<img width=200 height=200>', '<hr>', '<br>'),
    fc
      .tuple(fc.constantFrom(...TAGS), fc.constantFrom(...'fxnpkco', 'sidebar', 'ad', ''), tie('markup'))
      .map(([tag, name, inner]) => `<${tag} class="${name}">${inner}</${tag.split(' ')[0]}>`),
  ),
}));

function expectPartition(dom, { areas, areaOf }) {
  const parents = new Set(areas.map(({ parentId }) => parentId));
  for (const [index, { id, parentId }] of areas.entries()) {
    expect(id === index && (index === 0 ? parentId === null : parentId !== null && parentId < id)).toBe(true);
  }
  for (const text of outlineOf(dom).filter(({ name }) => name === '#text')) {
    const holders = [];
    for (let node = text.dom; node; node = node.parent) if (areaOf.has(node)) holders.push(areaOf.get(node));
    expect(holders).toHaveLength(1);
    expect(holders[0] < areas.length && !parents.has(holders[0])).toBe(true);
  }
}

test('each text node lands in exactly one leaf area, rendered, cached or from the DOM alone', async () => {
  const layouts = new Set();
  const property = fc.asyncProperty(
    markup,
    markup,
    fc.integer({ min: 1, max: 10 }),
    async (first, more, coherence) => {
      const site = siteLayouts(renderer, CSS, { coherence });
      for (const body of [first, first + more]) {
        const { dom, areas, layout } = await site.layOut(styledPage(body));
        layouts.add(layout);
        expectPartition(dom, areas);
        expectPartition(dom, domAreas(dom));
      }
    },
  );
  await fc.assert(property, { numRuns: 30 });
  expect([...layouts].sort()).toEqual(['cached', 'rendered']);
});

test.each(['', '<frameset><frame src=a></frameset>', '<img src=a>'])(
  'a page with no text has one area: %s',
  async (html) => {
    expect(domAreas(parseHtml(html)).areas).toEqual([{ id: 0, parentId: null, role: 'main' }]);
    expect((await siteLayouts(renderer).layOut(html)).areas.areas).toMatchObject([{ id: 0, role: 'main' }]);
  },
);
