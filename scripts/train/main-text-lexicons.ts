import { probabilityOf } from '../../shared/page/main-text/features/forest.ts';
import { namesOf, nameTerms } from '../../shared/page/main-text/features/hints.ts';
import { leadingTerms } from '../../shared/page/main-text/features/landmarks.ts';
import { BUCKETS, type StoredLexicon } from '../../shared/page/main-text/features/lexicon.ts';
import { Totals } from '../../shared/page/main-text/features/measures.ts';
import { visibleText } from '../../shared/page/text/blocks.ts';
import { randomNumbers } from './main-text-boosting.ts';
import type { Example } from './main-text-examples.ts';

/** A term must be in use on this many domains, so that the model learns no one site's vocabulary. */
const MIN_DOMAINS = 8;
const EPOCHS = 3;
const RATE = 0.25;
const MIN_WEIGHT = 0.05;

export interface Phrase {
  domain: string;
  terms: number[];
  label: number;
  weight: number;
}

/** A domain's phrases, each distinct text once and with its mean label, so that no domain outweighs the others. */
function phrasesOf(
  domain: string,
  sightings: [text: string, label: number][],
  read: (text: string) => number[],
): Phrase[] {
  const groups = Map.groupBy(
    sightings.filter(([text, label]) => text !== '' && !Number.isNaN(label)),
    ([text]) => text,
  );
  const weight = Math.min(1, Math.sqrt(100 / groups.size));
  return Array.from(groups, ([text, group]) => {
    const label = group.reduce((sum, sighting) => sum + sighting[1], 0) / group.length;
    return { domain, terms: read(text), label, weight };
  });
}

function nameSightings({ pageBlocks: { blocks, containers }, labels }: Example): [string, number][] {
  const sizeOf = (block: number): number =>
    Number.isNaN(labels[block]) ? 0 : (blocks[block]?.text.length ?? 0);
  const size = new Totals(blocks.length, sizeOf);
  const main = new Totals(blocks.length, (block) => sizeOf(block) * (labels[block] || 0));
  return [
    ...containers.map((container): [string, number] => [
      namesOf(container),
      main.of(container) / size.of(container),
    ]),
    ...blocks.map(({ inlineNames }, block): [string, number] => [inlineNames, labels[block] as number]),
  ];
}

function wordSightings({ pageBlocks, labels }: Example): [string, number][] {
  return pageBlocks.blocks.map(({ text, runs }, block) => [visibleText(text, runs), labels[block] as number]);
}

export function collectPhrases(examples: Example[]): { names: Phrase[]; words: Phrase[] } {
  const domains = [...Map.groupBy(examples, ({ domain }) => domain)];
  const sampled = (pages: Example[]): Example[] => pages.slice(0, 10);
  return {
    names: domains.flatMap(([domain, pages]) =>
      phrasesOf(domain, sampled(pages).flatMap(nameSightings), nameTerms),
    ),
    words: domains.flatMap(([domain, pages]) =>
      phrasesOf(domain, sampled(pages).flatMap(wordSightings), leadingTerms),
    ),
  };
}

/** By term: the number of domains that use it. `phrases` come domain by domain. */
function countDomains(phrases: Phrase[]): Uint32Array {
  const counts = new Uint32Array(BUCKETS);
  const lastDomain = new Uint32Array(BUCKETS);
  let ordinal = 0;
  for (const [index, { domain, terms }] of phrases.entries()) {
    if (domain !== phrases[index - 1]?.domain) ordinal++;
    for (const term of terms) {
      if (lastDomain[term] !== ordinal) (counts[term] as number)++;
      lastDomain[term] = ordinal;
    }
  }
  return counts;
}

/** Logistic regression by AdaGrad. */
export function trainLexicon(phrases: Phrase[], epochs: number = EPOCHS): StoredLexicon {
  const domains = countDomains(phrases);
  const weights = new Float32Array(BUCKETS);
  const squares = new Float32Array(BUCKETS).fill(1);
  const random = randomNumbers(2);
  for (let step = 0; step < epochs * phrases.length; step++) {
    const { terms, label, weight } = phrases[Math.floor(random() * phrases.length)] as Phrase;
    const scale = 1 / Math.sqrt(terms.length);
    let odds = 0;
    for (const term of terms) odds += (weights[term] as number) * scale;
    const gradient = (probabilityOf(odds) - label) * weight * scale;
    for (const term of terms) {
      if ((domains[term] as number) < MIN_DOMAINS) continue;
      (squares[term] as number) += gradient ** 2;
      (weights[term] as number) -= (RATE * gradient) / Math.sqrt(squares[term] as number);
    }
  }
  const terms = [...weights.keys()].filter((term) => Math.abs(weights[term] as number) >= MIN_WEIGHT);
  return { terms, weights: terms.map((term) => Number((weights[term] as number).toFixed(2))) };
}
