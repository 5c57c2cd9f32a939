import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunksOf } from '../../shared/collection/exports/chunks.ts';

const URL = 'http://site.test/guide';
const cut = (contents, size = 100, more = {}) =>
  chunksOf({ doc_key: 'key', url: URL, contents, ...more }, size);
const texts = (contents, size) => cut(contents, size).map((chunk) => chunk.contents);

test('each section is a chunk with its heading path and a URL that leads to it', () => {
  const markdown =
    '# Guide\n\n## Set `up`\n\nOne.\n\n### [Linux](http://x.test/) \\& co\n\nTwo.\n\n## 使い方\n\nThree.';
  const headings = [
    { text: 'Guide', anchor: null },
    { text: 'Set up', anchor: 'set-up' },
    { text: 'Linux & co', anchor: null },
    { text: '使い方', anchor: '使' },
  ];
  expect(cut(markdown, 100, { headings })).toMatchObject([
    { headings: ['Guide', 'Set up'], url: `${URL}#set-up`, contents: '# Guide\n\n## Set `up`\n\nOne.' },
    { headings: ['Guide', 'Set up', 'Linux & co'], url: `${URL}#set-up` },
    { headings: ['Guide', '使い方'], url: `${URL}#%E4%BD%BF`, contents: '## 使い方\n\nThree.' },
  ]);
});

test('IDs differ within a page, and outlast a change to another section', () => {
  const ids = (markdown) => cut(markdown).map(({ id }) => id);
  const tail = '## B\n\nSame.\n\n## B\n\nSame.';
  const [before, after] = [
    ids(`## A\n\nShort.\n\n${tail}`),
    ids(`## New\n\n${'Long. '.repeat(50)}\n\n${tail}`),
  ];
  expect(new Set(before).size).toBe(3);
  expect(after.slice(-2)).toEqual(before.slice(-2));
});

test('code stays whole, and a comment in it is no heading', () => {
  const code = `\`\`\`\`sh\n# comment\n\n\`\`\`\n${'echo one\n'.repeat(20)}\`\`\`\``;
  const item = `- ${code.replaceAll('\n', '\n  ')}`;
  expect(texts(`Intro.\n\n${code}\n\n${item}\n\nEnd.`, 100)).toEqual(['Intro.', code, item, 'End.']);
});

test('a table is cut between rows, and each part has the header', () => {
  const head = '| a | b |\n| --- | --- |\n';
  const row = '| one cell | another cell |';
  expect(texts(`${head}${row}\n${row}\n${row}`, 80)).toEqual([`${head}${row}\n${row}`, head + row]);
});

test('a long paragraph is cut after a sentence, in any script', () => {
  expect(texts('The first one ends here. The second goes on for a good while longer.', 50)).toEqual([
    'The first one ends here.',
    'The second goes on for a good while longer.',
  ]);
  expect(texts('これは最初の文です。'.repeat(8), 55)).toEqual([
    'これは最初の文です。'.repeat(5),
    'これは最初の文です。'.repeat(3),
  ]);
});

test('nothing is lost, nothing whole is cut, and only what is whole passes the size', async () => {
  const whole = [
    '$a + b. c$',
    `$$${'x + '.repeat(20)}y$$`,
    '`one. two`',
    '[a. b](http://x.test/)',
    '~~old. price~~',
    '😀',
  ];
  const piece = fc.constantFrom(
    ...whole,
    'word',
    'Sentence ends.',
    '語'.repeat(30),
    '\n\n',
    '\n\n## Part\n\n',
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
      const markdown = pieces.join(' ').replace(/ *\n */g, '\n');
      const chunks = texts(markdown, 60);
      expect(chunks.join('').replace(/\s/g, '')).toBe(markdown.replace(/\s/g, ''));
      for (const each of whole)
        expect(chunks.join('\0').split(each).length).toBe(markdown.split(each).length);
      for (const chunk of chunks.filter((text) => !text.includes('$$')))
        expect(chunk.length).toBeLessThanOrEqual(60);
    }),
    { seed: 1, numRuns: 200 },
  );
});
