import type { Tokenizer } from 'lindera-wasm-nodejs-ipadic';

/** The characters that the analyser is given: Latin, Greek, Cyrillic, symbols, kana, kanji and full-width forms. */
const REPERTOIRE = [
  [0x0009, 0x052f],
  [0x2000, 0x9fff],
  [0xf900, 0xfaff],
  [0xff00, 0xffef],
] as const;

export const IPADIC_CHARACTER = `[${REPERTOIRE.map((range) => range.map((code) => `\\u{${code.toString(16)}}`).join('-')).join('')}]`;

/** IPADIC has no words in these, and makes one token of each run, so the analyser need not report them. */
const LATIN = 'A-Za-zÀ-ÖØ-öø-ɏ';
const UNREPORTED = new RegExp(`[${LATIN}\\d\\s]`);
const RUN = new RegExp(`[${LATIN}]+|\\d+|([^${LATIN}\\d\\s]+)`, 'g');

const LONGEST_WORD = 127;

/** IPADIC's parts of speech. One that is missing here costs speed, and changes no result. */
const PARTS_OF_SPEECH = Object.entries({
  '': 'フィラー 感動詞 助動詞 接続詞 連体詞',
  '記号,': 'アルファベット 一般 括弧開 括弧閉 句点 空白 読点',
  '形容詞,': '自立 接尾 非自立',
  '助詞,': '係助詞 終助詞 接続助詞 特殊 副詞化 副助詞 副助詞／並立助詞／終助詞 並立助詞 連体化',
  '助詞,格助詞,': '一般 引用 連語',
  '接頭詞,': '形容詞接続 数接続 動詞接続 名詞接続',
  '動詞,': '自立 接尾 非自立',
  '副詞,': '一般 助詞類接続',
  '名詞,': 'サ変接続 ナイ形容詞語幹 一般 形容動詞語幹 数 接続詞的 代名詞,一般 特殊,助動詞語幹 副詞可能',
  '名詞,固有名詞,': '一般 人名,一般 人名,姓 人名,名 組織 地域,一般 地域,国',
  '名詞,接尾,': 'サ変接続 一般 形容動詞語幹 助数詞 助動詞語幹 人名 地域 特殊 副詞可能',
  '名詞,非自立,': '一般 形容動詞語幹 助動詞語幹 副詞可能',
}).flatMap(([kind, subkinds]) => subkinds.split(' ').map((subkind) => kind + subkind));

/** Cuts a text of `IPADIC_CHARACTER`s into words, leaving out its white space. */
export type Analyser = (text: string) => string[];

let loaded: Promise<Analyser> | undefined;

export function ipadicAnalyser(): Promise<Analyser> {
  loaded ??= lengthTokenizer().then((tokenizer) => (text) => wordsOf(text, tokenizer));
  return loaded;
}

/**
 * Lindera spends nine tenths of its time on handing each token to JavaScript, with thirteen fields. So its own filters
 * turn each word into one character whose code is the word's length, and join those: a sentence crosses as one token.
 */
async function lengthTokenizer(): Promise<Tokenizer> {
  const { TokenizerBuilder } = await import('lindera-wasm-nodejs-ipadic');
  const toMarks: Record<string, string> = {};
  for (const [first, last] of REPERTOIRE) {
    for (let code: number = first; code <= last; code++) {
      const character = String.fromCharCode(code);
      toMarks[character] = UNREPORTED.test(character) ? '' : 'x';
    }
  }
  const toLengths: Record<string, string> = {};
  for (let length = 1; length <= LONGEST_WORD; length++)
    toLengths['x'.repeat(length)] = String.fromCharCode(length);
  const builder = new TokenizerBuilder();
  builder.setDictionary('embedded://ipadic');
  builder.setKeepWhitespace(true);
  builder.appendTokenFilter('mapping', { mapping: toMarks });
  builder.appendTokenFilter('length', { min: 1 });
  builder.appendTokenFilter('mapping', { mapping: toLengths });
  builder.appendTokenFilter('japanese_compound_word', { tags: PARTS_OF_SPEECH });
  return builder.build();
}

function wordsOf(text: string, tokenizer: Tokenizer): string[] {
  const lengths = (tokenizer.tokenize(text) as { surface: string }[]).map(({ surface }) => surface).join('');
  const words: string[] = [];
  let next = 0;
  let left = 0;
  for (const [run, measured] of text.matchAll(RUN)) {
    if (measured === undefined) words.push(run);
    for (let start = 0; measured !== undefined && start < run.length; ) {
      left ||= lengths.charCodeAt(next++) || run.length;
      const word = run.slice(start, start + left);
      words.push(word);
      start += word.length;
      left -= word.length;
    }
  }
  return words;
}
