export const BUCKETS = 2 ** 18;
const FNV_BASIS = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

/** A page's strings come in so many inner forms that looking the method up on each would cost more than the work. */
export function codeAt(text: string, at: number): number {
  return String.prototype.charCodeAt.call(text, at);
}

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
  private readonly weights: Map<number, number>;

  constructor({ terms, weights }: StoredLexicon) {
    this.weights = new Map(terms.map((term, index) => [term, weights[index] as number]));
  }

  /** Above 0 when the terms speak for main content. */
  score(terms: readonly number[]): number {
    let sum = 0;
    for (const term of terms) sum += this.weights.get(term) ?? 0;
    return terms.length === 0 ? 0 : sum / Math.sqrt(terms.length);
  }
}
