export const FORM_KINDS = [
  'search',
  'login',
  'registration',
  'recovery',
  'contact',
  'mailing_list',
  'cart',
  'other',
] as const;

export type FormKind = (typeof FORM_KINDS)[number];

/** For each feature, a weight for each of `FORM_KINDS`. */
export type FormWeights = ReadonlyMap<string, readonly number[]>;

export function likeliestKind(features: Iterable<string>, weights: FormWeights): FormKind {
  const scores = FORM_KINDS.map(() => 0);
  for (const feature of features) {
    for (const [kind, weight] of weights.get(feature)?.entries() ?? []) {
      scores[kind] = (scores[kind] ?? 0) + weight;
    }
  }
  return FORM_KINDS[scores.indexOf(Math.max(...scores))] ?? 'other';
}
