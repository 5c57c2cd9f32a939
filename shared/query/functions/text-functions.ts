import { toText, type Value } from '../values/values.ts';
import { type Arity, type Builtin, scalar } from './builtin.ts';

function onText(arity: Arity, apply: (...texts: string[]) => Value | undefined, takes?: 'pattern'): Builtin {
  return { ...scalar(arity, (_, ...values) => apply(...values.map(toText))), takes };
}

/** The first group, or the whole match of a pattern that has none. */
const captured = (match: RegExpMatchArray): string | null => (match.length > 1 ? match[1] : match[0]) ?? null;

export const TEXT_FUNCTIONS: Record<string, Builtin> = {
  trim: onText([0, 0], (text = '') => text.trim()),
  toLowerCase: onText([0, 0], (text = '') => text.toLowerCase()),
  toUpperCase: onText([0, 0], (text = '') => text.toUpperCase()),
  toText: onText([0, 0], (text) => text),
  startsWith: onText([1, 1], (text = '', start = '') => text.startsWith(start)),
  endsWith: onText([1, 1], (text = '', end = '') => text.endsWith(end)),
  padStart: onText([1, 2], (text = '', length, filler) =>
    text.padStart(Math.min(Number(length), 1000), filler),
  ),
  urlEncode: onText([0, 0], (text = '') => encodeURIComponent(text.toWellFormed())),
  urlParameter: onText([1, 1], (url = '', name = '') => URL.parse(url)?.searchParams.get(name)),
  split: onText([1, 2], (text = '', source = '', flags) => text.split(new RegExp(source, flags)), 'pattern'),
  matches: onText([1, 2], (text = '', source = '', flags) => new RegExp(source, flags).test(text), 'pattern'),
  extract: onText(
    [1, 2],
    (text = '', source = '', flags) => {
      const match = new RegExp(source, flags).exec(text);
      return match && captured(match);
    },
    'pattern',
  ),
  extractAll: onText(
    [1, 2],
    (text = '', source = '', flags = '') => [...text.matchAll(new RegExp(source, `g${flags}`))].map(captured),
    'pattern',
  ),
  replaceAll: onText(
    [3, 3],
    (text = '', source = '', flags = '', replacement = '') =>
      text.replace(new RegExp(source, `g${flags}`), replacement),
    'pattern',
  ),
};
