const SAMPLE_WINDOWS = 8;
const WINDOW_LENGTH = 600;

/** A word outside a sentence may be code, a name or a menu's entry for another language. It counts for little. */
const STRAY_WEIGHT = 0.1;
const DECLARED_WEIGHT = 3;
const CHARACTERS_A_WORD = 1.7;

const CODE_LINE = /^[\t -~]{0,160}[;{}]$/gm;
/** Words in capitals, which are no acronyms when several stand in a row. */
const CAPITALS = /(?<!\S)[A-ZÀ-Þ]+(?: [A-ZÀ-Þ]+){2,}(?![a-z_])/g;

const HAN_AND_KANA = /[々ぁ-ヿ㐀-鿿ｦ-ﾟ]+/g;
const KANA = /[ぁ-ゖァ-ヺｦ-ﾝ]/g;
const HIRAGANA = /[ぁ-ゖ]/;
/** Simplified and traditional forms, and function words, that Japanese does not write. */
const CHINESE =
  /[这们个为说时对页网关于发过还进从动问题产务联闻录简语欢书东车长门见现开电爱无吗呢您你這們說對關發從錄歡體臺灣與會國學]/;
/** Forms that only Japanese writes. */
const JAPANESE = /[々込畑働峠駅円売読県気図広発沢浜続験検権絵歳営実対戦経済関険様仏労価児伝団収処総覧]/;

/** Plain words in a row. Identifiers, with their capitals, digits and signs inside, end the row. */
const LATIN_WORDS =
  /(?<![^\s"“«(¿¡])(?:[A-ZÀ-Þ\u0100-\u024f\u1e00-\u1eff]?[a-zß-öø-\u024f\u1e00-\u1eff'’]+[,.:?!]?(?: |$|(?=\n)))+/g;
const OTHER_WORDS = /(?:[\u0370-\u1dff\u1f00-\u1fff\uac00-\ud7af]+[ ,.]*)+/g;
const SENTENCE_WORDS = 5;

const ENGLISH_WORDS =
  /\b(?:the|of|and|that|with|this|which|from|are|you|your|be|by|it|not|can|if|to|is|for)\b/gi;

const MALAY = /\b(bahawa|kerana|iaitu|sahaja|perkhidmatan|maklumat|syarikat|berbeza|mahu)\b/i;

/** Country codes that pages give for a language, and the two written forms of Norwegian. */
const ALIASES: Record<string, string> = { jp: 'ja', cn: 'zh', nb: 'no', nn: 'no' };

/** What a text holds in one family of scripts. */
interface Writing {
  family: 'latin' | 'han' | 'other';
  weight: number;
  sentences: string[];
  strays: string[];
}

/** The ISO 639-1 code of the text's main language, or 'und'. The declared language only decides what the text leaves open. */
export async function detectLanguage(text: string, declared?: string): Promise<string> {
  const hint = primaryLanguage(declared);
  const hintFamily = hint && familyOf(hint);
  const sample = sampleOf(text)
    .replace(CODE_LINE, '')
    .replace(CAPITALS, (words) => words.toLowerCase());
  const weigh = ({ family, weight }: Writing): number =>
    weight * (family === hintFamily ? DECLARED_WEIGHT : 1);
  const main = [latinWriting(sample), hanWriting(sample), otherWriting(sample)].reduce((best, next) =>
    weigh(next) > weigh(best) ? next : best,
  );
  if (main.weight === 0) return hint ?? 'und';
  const familyHint = hintFamily === main.family ? hint : undefined;
  if (main.family === 'han')
    return japaneseOrChinese([...main.sentences, ...main.strays].join(''), familyHint);
  const [prose, strays] = [main.sentences.join(' '), main.strays.join(' ')];
  const words = prose.length > Math.max(100, strays.length / 4) ? prose : `${prose} ${strays}`;
  if (isPlainlyEnglish(words)) return 'en';
  const language = await byNgrams(words, familyHint);
  // The model has one class for both, and Indonesian is by far the commoner.
  return language === 'ms' && hint !== 'ms' && !MALAY.test(words) ? 'id' : language;
}

function primaryLanguage(declared: string | undefined): string | undefined {
  const code = /^\s*([a-z]{2,3})(?![a-z])/i.exec(declared ?? '')?.[1]?.toLowerCase();
  if (!code || code === 'und') return undefined;
  const { language, script } = new Intl.Locale(ALIASES[code] ?? code).maximize();
  return script && language.length === 2 ? language : undefined;
}

function familyOf(language: string): Writing['family'] {
  if (language === 'ja' || language === 'zh') return 'han';
  return new Intl.Locale(language).maximize().script === 'Latn' ? 'latin' : 'other';
}

/** Windows spread over the text, so that neither its menus nor its length matter. */
function sampleOf(text: string): string {
  if (text.length <= SAMPLE_WINDOWS * WINDOW_LENGTH) return text;
  const step = Math.floor(text.length / SAMPLE_WINDOWS);
  const offset = Math.floor((step - WINDOW_LENGTH) / 2);
  return Array.from({ length: SAMPLE_WINDOWS }, (_, index) => index * step + offset)
    .map((start) => text.slice(start, start + WINDOW_LENGTH))
    .join('\n');
}

function writingOf(
  family: Writing['family'],
  runs: string[] | null,
  wordsIn: (run: string) => number,
  isSentence: (run: string, words: number) => boolean,
): Writing {
  const writing: Writing = { family, weight: 0, sentences: [], strays: [] };
  for (const run of runs ?? []) {
    const words = wordsIn(run);
    const inSentence = isSentence(run, words);
    writing.weight += inSentence ? words : words * STRAY_WEIGHT;
    (inSentence ? writing.sentences : writing.strays).push(run);
  }
  return writing;
}

function spacedWords(run: string): number {
  let words = 1;
  for (let at = run.indexOf(' '); at !== -1 && at < run.length - 1; at = run.indexOf(' ', at + 1)) words++;
  return words;
}

function latinWriting(sample: string): Writing {
  return writingOf('latin', sample.match(LATIN_WORDS), spacedWords, (_, words) => words >= SENTENCE_WORDS);
}

function hanWriting(sample: string): Writing {
  const wordsIn = (run: string): number => run.length / CHARACTERS_A_WORD;
  return writingOf('han', sample.match(HAN_AND_KANA), wordsIn, (run) => run.length > 4 || HIRAGANA.test(run));
}

function otherWriting(sample: string): Writing {
  // Thai and its neighbours put no spaces between words.
  const wordsIn = (run: string): number => Math.max(spacedWords(run), run.length / 8);
  return writingOf('other', sample.match(OTHER_WORDS), wordsIn, (_, words) => words >= 2);
}

function japaneseOrChinese(characters: string, hint: string | undefined): string {
  const kana = characters.match(KANA)?.length ?? 0;
  if (kana > characters.length / 10) return 'ja';
  if (CHINESE.test(characters)) return 'zh';
  return hint ?? (kana > 0 || JAPANESE.test(characters) ? 'ja' : 'zh');
}

/** Half of the web, known without loading the model. */
function isPlainlyEnglish(prose: string): boolean {
  const found = prose.match(ENGLISH_WORDS) ?? [];
  return found.length > spacedWords(prose) * 0.18 && new Set(found).size >= 5;
}

async function byNgrams(text: string, hint: string | undefined): Promise<string> {
  const { eld } = await import('eld/extrasmall');
  const scores = new Map<string, number>();
  // The detector reads 350 bytes at a time.
  const step = Math.max(300, Math.ceil(text.length / 4));
  for (let start = 0; start === 0 || start + 100 < text.length; start += step) {
    for (const [language, score] of Object.entries(eld.detect(text.slice(start, start + 350)).getScores())) {
      scores.set(language, (scores.get(language) ?? 0) + score);
    }
  }
  const [best, bestScore = 0] = [...scores].sort((a, b) => b[1] - a[1])[0] ?? [];
  if (!best) return hint ?? 'und';
  // A language that the model lacks is taken for a relative, as Galician is for Portuguese.
  if (hint && !Object.values(eld.info().Languages).includes(hint)) return best === 'en' ? best : hint;
  // A few words of ASCII that could be English are far more often English than anything else.
  const expected = hint ?? (/\P{ASCII}/u.test(text.replaceAll('’', '')) ? best : 'en');
  const margin = text.length >= 100 ? 0.95 : hint ? 0.6 : 0.75;
  return (scores.get(expected) ?? 0) >= bestScore * margin ? expected : best;
}
