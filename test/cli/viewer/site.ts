import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { page } from '../../support/crawls.ts';

export const HOSTILE_TITLE =
  '</title><img src=x onerror=alert(1)> "\'><script>alert(2)</script> &amp; \u202Eevil';
export const HOSTILE_ANCHOR = '=HYPERLINK("x")</a></td><svg onload=alert(3)>';
const HOSTILE_PATH = "/hostile.html?a='onmouseover='alert(4)'&lt;b={x}";

const escaped = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const article = (
  title,
  paragraphs,
) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
  <link rel="stylesheet" href="/site.css">
  <nav><a href="/">Home</a> <a href="/cat.html">Wild cats</a> <a href="/car.html">Fast cars</a></nav>
  <main><h1>${title}</h1>${paragraphs.map((text) => `<p>${text}</p>`).join('')}</main>
  <footer>Copyright the field guide</footer>`;

/** Its title is a red patch and its footer a blue one. The link for screen readers widens the page to the left. */
const runningLeft = (
  title,
  style,
  paragraph,
) => `<!doctype html><html style="${style}"><meta charset="utf-8"><title>${title}</title>
  <a href="/" style="position: absolute; left: -9999px">Skip</a>
  <main><h1><span style="color: red; background: red">${title}</span></h1>${`<p>${paragraph}</p>`.repeat(60)}</main>
  <footer><span style="color: blue; background: blue">The end</span></footer>`;

/** Writes a small site. Its hostile page calls on `outside` in every way that it can. */
export function writeSite(root, outside) {
  const fillers = Array.from({ length: 60 }, (_, at) => `/filler/${at}.html`);
  const files = {
    'index.html': `<!doctype html><title>Field guide</title><h1>Field guide</h1>
      <a href="/cat.html">the spotted cat</a> <a href="/cat.html#picture">its picture</a>
      <a href="/rtl.html">Arabic</a> <a href="/vertical.html">vertical</a> <a href="/long.html">long</a> <a href="/car.html">the car</a> <a href="/ja.html">Japanese</a>
      <a href="/gone.html">gone</a> <a href="${escaped(HOSTILE_PATH)}">${escaped(HOSTILE_ANCHOR)}</a>
      <a href="${outside}/elsewhere" rel="nofollow">elsewhere</a> <a href="/filler/0.html">fillers</a>
      <form action="/find" role="search"><label>Search the animals <input type="search" name="q"></label><button>Search</button></form>`,
    'site.css': '@import "colours.css"; body { margin: 0 } main { margin-left: 300px; width: 600px }',
    'colours.css': 'footer { margin-top: 40px; background: rgb(0, 0, 255); color: white }',
    'cat.html': article('Jaguar, the cat', [
      'The jaguar hunts in the rainforest, where a zoologist may see this animal. See the keeper’s ｶﾞｲﾄﾞ ＡＢＣ.',
    ]),
    'car.html': article(
      'Jaguar, the car',
      Array(30).fill('The jaguar has an engine and a gearbox, which a mechanic can mend in the garage.'),
    ),
    'rtl.html': runningLeft('دليل الحقل', 'direction: rtl', 'يعيش النمر في الغابة المطيرة ويصطاد في الليل.'),
    'vertical.html': runningLeft(
      'Columns',
      'writing-mode: vertical-rl',
      'These lines stand upright, and follow each other to the left.',
    ),
    'long.html':
      '<!doctype html><title>Long</title><table><tr><td height="13000">Middle<tr><td>Bottom</table>',
    'ja.html':
      '<!doctype html><meta charset="utf-8"><title>天気</title><p>今日は東京で雨が降っています。明日は晴れるでしょう。</p>',
    'hostile.html': `<!doctype html><meta charset="utf-8"><title>${escaped(HOSTILE_TITLE)}</title>
      <link rel="preconnect" href="${outside}"><style>p { background: url(${outside}/background) }</style>
      <h1>${escaped(HOSTILE_TITLE)}</h1><p>Hostile ${'W'.repeat(500)} ${escaped('</pre></textarea><script>alert(5)</script>')}</p>
      <a href="/">${escaped(HOSTILE_ANCHOR)}</a><img src="${outside}/image" onerror="alert(6)">
      <object data="${outside}/object"></object><script src="${outside}/script"></script>
      <script>document.body.append('Scr' + 'ipted'); fetch('${outside}/fetch')</script>`,
    ...Object.fromEntries(fillers.map((path, at) => [path, page(at, at === 0 ? fillers : [])])),
  };
  mkdirSync(join(root, 'filler'), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
}
