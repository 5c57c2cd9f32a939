import { codeAt } from '../../dom/characters.ts';

export const BUCKETS = 2 ** 18;
const FNV_BASIS = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

export function hashText(text: string, seed: number = FNV_BASIS): number {
  let hash = seed;
  const { length } = text;
  for (let at = 0; at < length; at++) hash = Math.imul(hash ^ codeAt(text, at), FNV_PRIME);
  return hash >>> 2;
}

type CharacterKind = 'none' | 'lower' | 'upper' | 'digit';

/** A dollar sign and everything past ASCII count as letters. */
function kindOf(code: number): CharacterKind {
  if ((code >= 97 && code <= 122) || code > 160 || code === 36) return 'lower';
  if (code >= 65 && code <= 90) return 'upper';
  return code >= 48 && code <= 57 ? 'digit' : 'none';
}

/** The buckets of a text's first words. Case is ignored but for parting `camelCase`, and all numbers are one. */
export function termsOf(text: string, limit: number): number[] {
  const terms: number[] = [];
  let hash = FNV_BASIS;
  let previous: CharacterKind = 'none';
  const { length } = text;
  for (let at = 0; at <= length && terms.length < limit; at++) {
    const code = at < length ? codeAt(text, at) : 32;
    const kind = kindOf(code);
    if (previous !== 'none' && kind !== previous && !(previous === 'upper' && kind === 'lower')) {
      terms.push((hash >>> 8) % BUCKETS);
      hash = FNV_BASIS;
    }
    if (kind === 'digit') hash = 0;
    else if (kind !== 'none') hash = Math.imul(hash ^ (code | 32), FNV_PRIME);
    previous = kind;
  }
  return terms;
}

/** A linear model over terms. */
export interface StoredLexicon {
  terms: number[];
  weights: number[];
}

export class Lexicon {
  /** For each bucket, its place in `weights`. Most have none, and so the first, which is 0. */
  private readonly places = new Uint16Array(BUCKETS);
  private readonly weights: Float64Array;

  constructor({ terms, weights }: StoredLexicon) {
    if (terms.length >= 2 ** 16) throw new RangeError(`A lexicon cannot hold ${terms.length} terms`);
    for (const [index, term] of terms.entries()) this.places[term] = index + 1;
    this.weights = Float64Array.of(0, ...weights);
  }

  /** Above 0 when the terms speak for main content. */
  score(terms: readonly number[]): number {
    let sum = 0;
    for (const term of terms) sum += this.weights[this.places[term] as number] as number;
    return terms.length === 0 ? 0 : sum / Math.sqrt(terms.length);
  }
}
