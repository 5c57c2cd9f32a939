import { FORM_KINDS, type FormKind } from '../../shared/page/forms/form-kinds.ts';

export interface Example {
  domain: string;
  kind: FormKind;
  features: string[];
}

const KINDS = FORM_KINDS.length;
const STEPS = 250;
const RATE = 0.1;
/** Single words are penalized hardest, so that the model leans on cues, which hold across languages and years. */
const PENALTY = { word: 3, other: 1 };

const CUE_KINDS: Record<string, FormKind> = {
  search: 'search',
  login: 'login',
  recover: 'recovery',
  contact: 'contact',
  newsletter: 'mailing_list',
  cart: 'cart',
  display: 'other',
  setting: 'other',
  vote: 'other',
  leave: 'other',
};

/** Weights are drawn towards what a cue plainly means. A button says it best, and few forms teach the rarer shapes. */
function priorOf(feature: string, kind: FormKind | undefined): number {
  if (feature === 'shape:choices:no-search') return kind === 'search' ? -1.5 : 0;
  const [, place = '', cue = ''] = /^cue:(?:(\w+):)?(\w+)$/.exec(feature) ?? [];
  return CUE_KINDS[cue] === kind ? ({ submit: 3, action: 1, choices: 2, '': 0.5 }[place] ?? 0) : 0;
}

/** Multinomial logistic regression with an L2 penalty, by full-batch Adam. */
export function trainWeights(examples: Example[]): Map<string, number[]> {
  const names = sharedFeatures(examples);
  const offsets = new Map(names.map((name, index) => [name, index * KINDS]));
  const rows = examples.map(({ kind, features }) => ({
    truth: FORM_KINDS.indexOf(kind),
    offsets: features.flatMap((feature) => offsets.get(feature) ?? []),
  }));
  const size = names.length * KINDS;
  const penalties = Float64Array.from({ length: size }, (_, at) =>
    names[Math.floor(at / KINDS)]?.startsWith('word:') ? PENALTY.word : PENALTY.other,
  );
  const priors = penalties.map((_, at) =>
    priorOf(names[Math.floor(at / KINDS)] ?? '', FORM_KINDS[at % KINDS]),
  );
  const weights = priors.slice();
  const mean = new Float64Array(size);
  const square = new Float64Array(size);
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map(
      (weight, at) => (weight - (priors[at] as number)) * (penalties[at] as number),
    );
    for (const row of rows) addGradient(gradient, weights, row);
    const rate = (RATE * (1 - step / STEPS) * Math.sqrt(1 - 0.99 ** step)) / (1 - 0.9 ** step);
    for (let at = 0; at < size; at++) {
      const slope = gradient[at] as number;
      mean[at] = 0.9 * (mean[at] as number) + 0.1 * slope;
      square[at] = 0.99 * (square[at] as number) + 0.01 * slope * slope;
      (weights[at] as number) -= (rate * (mean[at] as number)) / (Math.sqrt(square[at] as number) + 1e-8);
    }
  }
  const rounded = (offset: number): number[] =>
    Array.from(weights.subarray(offset, offset + KINDS), (weight) => Math.round(weight * 100));
  return new Map([...offsets].map(([name, offset]) => [name, rounded(offset)]));
}

/** A feature of one domain alone says nothing about another. */
function sharedFeatures(examples: Example[]): string[] {
  const domains = new Map<string, Set<string>>();
  for (const { domain, features } of examples) {
    for (const feature of features) domains.set(feature, (domains.get(feature) ?? new Set()).add(domain));
  }
  const isShared = ([name, seen]: [string, Set<string>]): boolean =>
    seen.size >= (name.startsWith('word:') ? 3 : 2);
  return [...domains]
    .filter(isShared)
    .map(([name]) => name)
    .sort();
}

function addGradient(
  gradient: Float64Array,
  weights: Float64Array,
  { truth, offsets }: { truth: number; offsets: number[] },
): void {
  const scores = new Float64Array(KINDS);
  for (const offset of offsets) {
    for (let kind = 0; kind < KINDS; kind++) (scores[kind] as number) += weights[offset + kind] as number;
  }
  const odds = scores.map(Math.exp);
  const total = odds.reduce((sum, value) => sum + value);
  const errors = odds.map((value, kind) => value / total - (kind === truth ? 1 : 0));
  for (const offset of offsets) {
    for (let kind = 0; kind < KINDS; kind++) (gradient[offset + kind] as number) += errors[kind] as number;
  }
}
