import { expect, test } from 'vitest';
import { skimMarkup } from '../../../shared/browser/render/layout-markup.ts';

test.each([
  ['<p>a<SCRIPT type=x>if (a<b) "</p>"</SCRIPT >b', '<p>a<SCRIPT type=x></SCRIPT >b'],
  ['<svg width=9><g><path d="M0 0"/><rect x="1"></rect></g></svg>', '<svg width=9><g></g></svg>'],
  ['<script>never ends <p>text', '<script>'],
])('what no layout reads is cut from %s', (html, slim) => {
  expect(skimMarkup(html).html).toBe(slim);
});

test.each([
  '<a title="<script>">shown</a><script></script>',
  '<textarea><script></textarea>shown<script></script>',
  '<!-- <script> -->shown<script></script>',
  '<style>/* <script> */</style>shown<script></script>',
  '<svg><script/></svg>shown<script></script>',
  '<svg><script href=a></svg>shown<script></script>',
  '<math><script></math>shown',
  '<script><!-- <script> </script> hidden --></script>shown',
  '<svg><path d=a/><style>p{display:none}</style></path></svg><line />shown',
  '</<script>shown<script></script>',
  '<plaintext><script>shown</script>',
])('%s stays as it is', (html) => {
  expect(skimMarkup(html).html).toBe(html);
});

test('the head has what names the page and its stylesheets, and only text is counted', () => {
  const head = '<title>T</title><link rel=stylesheet href=a.css><style>@import "b.css";</style>';
  const skimmed = skimMarkup(
    `${head}<style>p{}</style><!-- <link href=c> --><script>code</script> <p>four</p>`,
  );
  expect(skimmed).toMatchObject({ head, characters: 4 });
});

test("a drawing's empty title hides nothing that follows it", () => {
  const link = '<link rel=stylesheet href=a.css>';
  expect(skimMarkup(`<svg><title/></svg>${link}<p>four<script>code</script>`)).toMatchObject({
    html: `<svg><title/></svg>${link}<p>four<script></script>`,
    head: link,
    characters: 4,
  });
});

test.each(['<a b="', '<a b=c ', '<!--', '<svg><path ', '<', '<title>'])(
  'a megabyte of %s takes no time',
  (part) => {
    const began = performance.now();
    skimMarkup(part.repeat(1e6 / part.length));
    expect(performance.now() - began).toBeLessThan(3000);
  },
);
