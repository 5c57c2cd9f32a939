/** How far a class's term probabilities are drawn towards those of all documents. */
const SHRINKAGE = 0.1;
/** Keeps a term of one or two documents from weighing as much as a common one. */
const RARE_DOCUMENTS = 1.5;
const MAX_TERMS = 10_000;
/** The scale is trusted as much as this many documents of each class that agree with the raw score. */
const PRIOR_DOCUMENTS = 2;

export interface LabelledTerms {
  /** Without repeats. */
  terms: string[];
  onTopic: boolean;
}

/** JSON. */
export interface BayesModel {
  weights: [term: string, logRatio: number][];
  slope: number;
  middle: number;
}

export interface Training {
  model: BayesModel;
  /** The log-odds of each document, judged by all the others. */
  heldOut: number[];
}

type Pair = [off: number, on: number];

/**
 * Multinomial Naive Bayes on the presence of terms. Its raw sums are far too sure of themselves, so they are
 * scaled by length, and then by how well they part documents that were left out of the counts.
 */
export function trainBayes(documents: LabelledTerms[]): Training {
  const counts = new Map<string, Pair>();
  const sizes: Pair = [0, 0];
  const totals: Pair = [0, 0];
  const tally = ({ terms, onTopic }: LabelledTerms, change: number): void => {
    const side = onTopic ? 1 : 0;
    sizes[side] += change;
    totals[side] += change * terms.length;
    for (const term of terms) {
      const pair = counts.get(term) ?? [0, 0];
      pair[side] += change;
      counts.set(term, pair);
    }
  };
  const weightOf = (term: string): number => logRatio(counts.get(term) ?? [0, 0], totals);
  for (const document of documents) tally(document, 1);
  const scores = documents.map((document) => {
    tally(document, -1);
    const score = rawScore(document.terms, weightOf);
    tally(document, 1);
    return score;
  });
  const weights = [...counts]
    .sort(([, a], [, b]) => b[0] + b[1] - a[0] - a[1])
    .slice(0, MAX_TERMS)
    .map(([term]): [string, number] => [term, Math.round(weightOf(term) * 100) / 100]);
  const { slope, middle } = calibrate(documents, scores);
  return { model: { weights, slope, middle }, heldOut: scores.map((score) => slope * (score - middle)) };
}

/** Gives the log-odds that a document is on the topic, where on and off are equally common. */
export function bayesJudge({ weights, slope, middle }: BayesModel): (terms: string[]) => number {
  const byTerm = new Map(weights);
  return (terms) => slope * (rawScore(terms, (term) => byTerm.get(term) ?? 0) - middle);
}

function logRatio([off, on]: Pair, totals: Pair): number {
  if (totals[0] === 0 || totals[1] === 0) return 0;
  const [offShare, onShare] = [off / totals[0], on / totals[1]];
  const floor = (SHRINKAGE * (offShare + onShare)) / 2 + RARE_DOCUMENTS / Math.sqrt(totals[0] * totals[1]);
  return Math.log((onShare + floor) / (offShare + floor));
}

function rawScore(terms: string[], weightOf: (term: string) => number): number {
  return terms.reduce((sum, term) => sum + weightOf(term), 0) / Math.sqrt(terms.length || 1);
}

/** Fits two normal curves of one width to the classes' scores. */
function calibrate(documents: LabelledTerms[], scores: number[]): { slope: number; middle: number } {
  const [off, on] = [false, true].map((side) => {
    const own = scores.filter((_, index) => documents[index]?.onTopic === side);
    const size = own.length + PRIOR_DOCUMENTS;
    const mean = own.reduce((sum, score) => sum + score, PRIOR_DOCUMENTS * (side ? 1 : -1)) / size;
    const spread = own.reduce((sum, score) => sum + (score - mean) ** 2, PRIOR_DOCUMENTS) / size;
    return { mean, spread, isEmpty: own.length === 0 };
  });
  if (!off || !on || off.isEmpty || on.isEmpty) return { slope: 0, middle: 0 };
  return {
    slope: Math.max(0, on.mean - off.mean) / ((on.spread + off.spread) / 2),
    middle: (on.mean + off.mean) / 2,
  };
}
