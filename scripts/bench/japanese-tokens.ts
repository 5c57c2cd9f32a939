// Speed of Japanese tokenization, and its agreement with MeCab (Debian: mecab, mecab-ipadic-utf8).
// usage: node scripts/bench/japanese-tokens.ts FOLDER   (HTML pages, of which the sentences with kana are taken)
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodePage } from '../../shared/page/dom/decode.ts';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { tokenize } from '../../shared/page/language/tokens.ts';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('usage: node scripts/bench/japanese-tokens.ts FOLDER');

function japaneseSentences(file: string): string {
  const text = textOf(parseHtml(decodePage(readFileSync(file), 'text/html', 'http://site.test/').text));
  const sentences = text.split(/(?<=。)/).filter((sentence) => /[ぁ-ゖ].*。$/.test(sentence));
  return sentences.map((sentence) => `${sentence.trim()}\n`).join('');
}

/** Each token's start and end, counted without white space. */
function spansOf(tokens: string[]): Set<string> {
  const spans = new Set<string>();
  let start = 0;
  for (const { length } of tokens) {
    spans.add(`${start}+${length}`);
    start += length;
  }
  return spans;
}

function cpuSeconds(since?: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(since);
  return (user + system) / 1e6;
}

const pages = globSync('**/*.html', { cwd: folder }).map((name) => japaneseSentences(join(folder, name)));
const text = pages.join('');
const beforeLoad = process.cpuUsage();
await tokenize('辞書を読む。', 'ja');
const loadSeconds = cpuSeconds(beforeLoad);

const beforeRun = process.cpuUsage();
const tokens: string[][] = [];
for (const page of pages) tokens.push(await tokenize(page, 'ja'));
const seconds = cpuSeconds(beforeRun);

const mecab = execFileSync('mecab', ['-Owakati', '-b', '1000000'], { input: text, maxBuffer: 2 ** 30 });
const expected = spansOf(mecab.toString().match(/\S+/g) ?? []);
const found = spansOf(tokens.flat());
const f1 = (2 * found.intersection(expected).size) / (found.size + expected.size);
console.log(
  `${text.length} characters, ${Math.round(text.length / seconds)} a CPU second, F1 ${f1.toFixed(4)}`,
);
console.log(`loading the dictionary: ${loadSeconds.toFixed(2)} CPU seconds`);
