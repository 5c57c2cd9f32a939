import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_TOKEN_LENGTH, tokenize } from '../../../shared/page/language/tokens.ts';

const spaced = async (text, language) => (await tokenize(text, language)).join(' ');

test('a word just past the longest token is cut wherever it starts', async () => {
  for (let start = 0; start < 300; start++) {
    const tokens = await tokenize(`${' '.repeat(start)}${'x'.repeat(MAX_TOKEN_LENGTH + 1)} y`, 'en');
    expect(tokens.map(({ length }) => length)).toEqual([MAX_TOKEN_LENGTH, 1, 1]);
  }
});

test('an index stays in its word, and an exponent or a footnote is one token', async () => {
  expect(await spaced('C₆H₁₂O₆ is 2³² or 10⁻³.¹ ²', 'en')).toBe('C₆H₁₂O₆ is 2 ³² or 10 ⁻³ . ¹ ²');
});

test('Japanese is cut into IPADIC words', async () => {
  expect(await spaced('すもももももももものうち。\nGIMP 2で東京へ行きました', 'ja')).toBe(
    'すもも も もも も もも の うち 。 GIMP 2 で 東京 へ 行き まし た',
  );
});

test('emoji and other scripts on a Japanese page stay whole, and so does what follows them', async () => {
  expect(await spaced('猫👩‍👩‍👧が❤️好き 한국어 café です', 'ja')).toBe('猫 👩‍👩‍👧 が ❤️ 好き 한국어 café です');
});

test('a Japanese run in an English page goes to IPADIC, and the rest does not', async () => {
  expect(await spaced("Don't say 行きました, say 3.14", 'en')).toBe("Don't say 行き まし た , say 3.14");
});

test('Chinese and Thai are cut by Unicode rules', async () => {
  expect(await spaced('我们喜欢音乐 ภาษาไทย', 'zh')).toBe('我们 喜欢 音乐 ภาษา ไทย');
});

test('the fast path for ASCII gives what Intl.Segmenter gives', async () => {
  const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
  const unit = fc.oneof(
    fc.constantFrom(..."aZ19_.,;:'@ \né’"),
    fc.string({ unit: 'binary-ascii', maxLength: 1 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, maxLength: 40, size: 'max' }), async (text) => {
      const segments = [...segmenter.segment(text)].map(({ segment }) => segment);
      expect(await tokenize(text, 'en')).toEqual(segments.filter((segment) => segment.trim()));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('tokens hold all of the text and none of its white space', async () => {
  const unit = fc.oneof(
    fc.constantFrom(...'日本語のテキストです。、ＡａÐ１a1 　\n\t\u200d\ufe0f\u3099\u202f\ufeff❤'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit, size: 'medium' }),
      fc.constantFrom('ja', 'en'),
      async (text, language) => {
        const tokens = await tokenize(text, language);
        expect(tokens.join('')).toBe(text.replace(/\s/g, ''));
        expect(tokens).not.toContain('');
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ['a', 1_000_000, 'en'],
  ['a.', 500_000, 'en'],
  ['é', 500_000, 'fr'],
  ['ア', 20_000, 'ja'],
  ['ア', 20_000, 'en'],
])('an endless word of %s is cut into pieces', async (unit, times, language) => {
  const tokens = await tokenize(unit.repeat(times), language);
  expect(tokens.join('')).toHaveLength(unit.length * times);
  expect(tokens.every(({ length }) => length <= MAX_TOKEN_LENGTH)).toBe(true);
});

test('a Japanese passage on a page in another language is cut by the dictionary, and a stray word of kana is kept', async () => {
  const english = 'The manual is in several languages. '.repeat(40);
  const passage = '設定ファイルを読み込んでからサーバーを起動してください。'.repeat(3);
  expect((await tokenize(english + passage, 'en')).slice(280)).toEqual(await tokenize(passage, 'ja'));
  expect((await tokenize(`${english}ログイン`, 'en')).at(-1)).toBe('ログイン');
});
