/** The names of months and weekdays in the web's common languages. */
import { COMMON_LANGUAGES } from './locales.ts';

let words: Set<string> | undefined;

/** `word` is in lower case. */
export function isDateWord(word: string): boolean {
  words ??= new Set(COMMON_LANGUAGES.flatMap(namesIn));
  return words.has(word);
}

function namesIn(language: string): string[] {
  return (['long', 'short'] as const).flatMap((style) => {
    const format = new Intl.DateTimeFormat(language, { month: style, weekday: style, day: 'numeric' });
    // The twelve months of 2025 start on all seven weekdays.
    const dates = Array.from({ length: 12 }, (_, month) => format.format(new Date(2025, month, 1)));
    return dates.flatMap((date) => date.toLowerCase().match(/\p{L}{3,}/gu) ?? []);
  });
}
