/** Whose words for months and for large numbers are known on a page that names no language, or another one. */
export const COMMON_LANGUAGES =
  'en de fr es it pt nl sv da nb fi pl cs hu ro tr el ru uk id ja zh zh-Hant ko'.split(' ');

/** The tag as `Intl` spells it, if `Intl` has data for it. Pages also write `de_DE`. */
export function knownLocale(tag: string | null | undefined): string | undefined {
  try {
    return tag ? Intl.NumberFormat.supportedLocalesOf(tag.trim().replaceAll('_', '-'))[0] : undefined;
  } catch {
    return undefined;
  }
}

/** Asks `Intl` once for each locale. Pages can name any number of them, so only so many are remembered. */
export function perLocale<T>(make: (locale: string) => T): (locale: string) => T {
  const made = new Map<string, T>();
  return (locale) => {
    if (made.size > 200) made.clear();
    if (!made.has(locale)) made.set(locale, make(locale));
    return made.get(locale) as T;
  };
}

/** A word's meaning in the locale or in English, or else the one that all common languages agree on. Null if they differ. */
export function meaningOf<T>(
  word: string,
  locale: string | undefined,
  wordsOf: (locale: string) => Map<string, T>,
): T | null | undefined {
  const own = wordsOf(locale ?? 'en').get(word) ?? wordsOf('en').get(word);
  if (own !== undefined) return own;
  const meanings = new Set(COMMON_LANGUAGES.flatMap((language) => wordsOf(language).get(word) ?? []));
  return meanings.size > 1 ? null : [...meanings][0];
}

/** Full-width, Arabic-Indic and other digits become ASCII, and any space a plain one. Raised digits stay raised. */
export function withPlainDigits(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return text
    .replace(/[^⁰¹²³⁴-⁹₀-₉]+/gu, (run) => run.normalize('NFKC'))
    .replace(/\p{Cf}/gu, '')
    .replace(/\s+/g, ' ')
    .replace(/(?![0-9])\p{Nd}/gu, (digit) => String(valueOfDigit(digit)))
    .replaceAll('٫', '.')
    .replaceAll('٬', "'");
}

/** Unicode keeps each script's digits in a row, from zero. */
function valueOfDigit(digit: string): number {
  const code = digit.codePointAt(0) as number;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return (code - zero) % 10;
}
