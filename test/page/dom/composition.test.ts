import { expect, test } from 'vitest';
import { parsePage } from '../../../shared/page/dom/dom.ts';
import { textOf } from '../../../shared/page/inline/text-of.ts';

const shadow = (inner, light = '') =>
  `<x-card><template shadowrootmode=open>${inner}</template>${light}</x-card>`;
const boundary = (id) => `<!--$?--><template id="${id}"></template><p>Loading</p><!--/$-->`;

test.each([
  ['a shadow tree', shadow('<p>in</p>', 'unslotted'), 'in'],
  [
    'slots',
    shadow('<slot name=b></slot> <slot></slot> <slot name=c>else</slot>', 'one<i slot=b>two</i>'),
    'two one else',
  ],
  ['nested shadow trees', shadow(shadow('(<slot></slot>)', '[<slot></slot>]'), 'x'), '([x])'],
  ['an inert template', '<template>no</template>yes', 'yes'],
  ['a streamed segment', `<main>a ${boundary('B:0')} c</main><div hidden id="S:0">b</div>`, 'a b c'],
  [
    'segments within segments, as their scripts pair them',
    `<body>${boundary('B:0')}<p>end</p><div hidden id="S:5">a <template id="P:1"></template> ${boundary('B:2')}</div>
    <script>$RC("B:0","S:5")</script><div hidden id="S:1">b</div><div hidden id="S:2">c</div>`,
    'a b c end',
  ],
  [
    'streamed rows',
    '<table><tbody><!--$?--><template id="B:0"></template><!--/$--></tbody></table>end<table hidden><tbody id="S:0"><tr><td>a</td></tr></tbody></table>',
    'a end',
  ],
])('the content of %s stands where a browser shows it', (_, html, text) => {
  expect(textOf(parsePage(html).dom)).toBe(text);
});

test("a page keeps its own markup unless it was composed, and a shadow tree's styles do not leak", () => {
  expect(parsePage('<P>as it came').html).toBe('<P>as it came');
  const { html } = parsePage(shadow('<style>p{display:none}</style><p>in</p>'));
  expect(html).toContain('<p>in</p>');
  expect(html).not.toMatch(/template|display/);
});

test('an unclosed font in every paragraph gives a tree in proportion to the page', () => {
  const page = Array.from({ length: 3000 }, (_, n) => `<p><font color="#${n}">word ${n}`).join('');
  const { dom, html } = parsePage(page);
  expect(html.length).toBeLessThan(15 * page.length);
  expect(textOf(dom).match(/word/g)).toHaveLength(3000);
});
