/** Cross-validates the form classifier by domain, and writes its model: node scripts/train/forms.ts FORMASAURUS */
import { writeFileSync } from 'node:fs';
import { formFeatures } from '../../shared/page/forms/form-features.ts';
import { FORM_KINDS, type FormKind, likeliestKind } from '../../shared/page/forms/form-kinds.ts';
import { readFormasaurus } from './forms-data.ts';
import { type Example, trainWeights } from './forms-regression.ts';

const FOLDS = 10;
const CREDIT =
  'Trained on forms labelled by the contributors to Formasaurus (github.com/scrapinghub/Formasaurus, MIT licence)';

interface Verdict {
  truth: FormKind;
  guess: FormKind;
}

function crossValidate(examples: Example[]): Verdict[] {
  const domains = [...new Set(examples.map(({ domain }) => domain))].sort();
  const folds = new Map(domains.map((domain, index) => [domain, index % FOLDS]));
  return Array.from({ length: FOLDS }).flatMap((_, fold) => {
    const weights = trainWeights(examples.filter(({ domain }) => folds.get(domain) !== fold));
    return examples
      .filter(({ domain }) => folds.get(domain) === fold)
      .map(({ kind, features }) => ({ truth: kind, guess: likeliestKind(features, weights) }));
  });
}

function report(verdicts: Verdict[]): void {
  const right = verdicts.filter(({ truth, guess }) => truth === guess);
  console.log('| Kind | Forms | Precision | Recall | F1 |\n| --- | --- | --- | --- | --- |');
  for (const kind of FORM_KINDS) {
    const hits = right.filter(({ truth }) => truth === kind).length;
    const actual = verdicts.filter(({ truth }) => truth === kind).length;
    const guessed = verdicts.filter(({ guess }) => guess === kind).length;
    const scores = [hits / guessed, hits / actual, (2 * hits) / (actual + guessed)];
    console.log(`| ${kind} | ${actual} | ${scores.map((score) => score.toFixed(3)).join(' | ')} |`);
  }
  console.log(`Accuracy ${(right.length / verdicts.length).toFixed(3)} on ${verdicts.length} forms`);
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Usage: node scripts/train/forms.ts FORMASAURUS');
const examples = readFormasaurus(folder)
  .flatMap(({ domain, forms }) =>
    forms.map(({ kind, markup }) => ({ domain, kind, features: [...formFeatures(markup)] })),
  )
  .toArray();
report(crossValidate(examples));
const model = { credit: CREDIT, kinds: FORM_KINDS, weights: Object.fromEntries(trainWeights(examples)) };
writeFileSync(
  new URL('../../shared/page/forms/forms.model.json', import.meta.url),
  `${JSON.stringify(model)}\n`,
);
