import * as fc from 'fast-check';
import { parse, serialize } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { expect, test } from 'vitest';
import {
  baseUrl,
  MAX_NESTING,
  PageLimitError,
  parseHtml,
  plainTextToHtml,
  walk,
} from '../../../shared/page/dom/dom.ts';
import { textOf } from '../../../shared/page/inline/text-of.ts';

const PIECES =
  `<p>|</p>|<b>|</b>|<a href="x">|</a>|<A HREF=y>|<a b="1" b="2"/>|<a b="=>" c="">|<br />|<br/>|</br x="1">|<table>|<tr>|<td>
|</table>|<select>|<option>|<pre>|<textarea>|</textarea>|<script>|</script>|<style>|</style>|<title>|</title>|<svg>|</svg>
|<path xlink:href="z"/>|<![CDATA[|]]>|<template>|</template>|<head>|<body id="b">|</body>|</html>|<!--|-->|<|>|</|<i x="|"|=|/
|&amp;|&not|&|&#10;|word|two words |😀|\ud83d| |\n|\r\n|\r|\0|\t|<i __proto__="1" constructor="2">
|<i|<I\nX|</i|'| y='&lt;"'|=z&amp=|--!>|<!-|-|!|</SCRIPT |<script |<xmp>|</xmp|<plaintext>|&#13;|&notit;|<svg viewBox="0"/>|\f`.split(
    /\n?\|/,
  );

test('any markup gives the tree that parse5 gives on its own', async () => {
  const markup = fc.array(fc.constantFrom(...PIECES, '\n'), { maxLength: 40, size: 'max' });
  const written = (dom) => serialize(dom, { treeAdapter: adapter });
  await fc.assert(
    fc.property(markup, (pieces) => {
      const html = pieces.join('');
      expect(written(parseHtml(html))).toBe(
        written(parse(html, { treeAdapter: adapter, scriptingEnabled: false })),
      );
    }),
    { seed: 1, numRuns: 6000 },
  );
});

test.each(['<div>', '<b>', '<table><tr><td>', '<svg>', '<template>'])(
  'a million nested %s are refused',
  (tag) => {
    expect(() => parseHtml(tag.repeat(1_000_000))).toThrow(PageLimitError);
  },
);

test('nesting just under the limit is parsed and walked', () => {
  expect(textOf(parseHtml(`${'<span>'.repeat(MAX_NESTING - 5)}deep`))).toBe('deep');
});

test('a flood of nodes is refused, whatever their kind', () => {
  expect(() => parseHtml('<br><!---->'.repeat(600_000))).toThrow(PageLimitError);
});

test('a walk that skips a node neither enters its children nor leaves it', () => {
  const seen = [];
  const note = (prefix) => (node) =>
    seen.push(prefix + (node.name ?? node.data ?? 'root')) && node.name !== 'b';
  walk(parseHtml('<p><b>x</b>y</p>z').children[0].children[1].children[0], note('+'), note('-'));
  expect(seen).toEqual(['+p', '+b', '+y', '-y', '-p']);
});

test('text keeps blocks apart and words whole, without scripts or ruby readings', () => {
  const html = 'a<h1>w<b>o</b>rd</h1><script>x</script><ruby>漢<rt>かん</rt></ruby>字<br>\n end';
  expect(textOf(parseHtml(html))).toBe('a word 漢字 end');
});

test('the first base with a web URL is the base', () => {
  const base = (html) => baseUrl(parseHtml(html), 'http://site.test/a/b');
  expect(base('<base target=_top><base href="../c/"><base href="/d/">')).toBe('http://site.test/c/');
  expect(base('<base href="file:///c:/site/">')).toBe('http://site.test/a/b');
});

test('plain text stays text', () => {
  expect(textOf(parseHtml(plainTextToHtml('</pre><script>a &amp; b')))).toBe('</pre><script>a &amp; b');
});
