import { leadingTerms } from '../../shared/page/main-text/block-features.ts';
import { probabilityOf } from '../../shared/page/main-text/forest.ts';
import { namesOf, nameTerms } from '../../shared/page/main-text/hints.ts';
import type { StoredLexicon } from '../../shared/page/main-text/lexicon.ts';
import { Totals } from '../../shared/page/main-text/measures.ts';
import { tally } from '../../shared/page/main-text/survey.ts';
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

function nameSightings({ outline: { blocks, containers }, labels }: Example): [string, number][] {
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

function wordSightings({ outline, labels }: Example): [string, number][] {
  return outline.blocks.map(({ text, runs }, block) => [visibleText(text, runs), labels[block] as number]);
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

/** `phrases` come domain by domain. */
function sharedTerms(phrases: Phrase[]): number[] {
  const lastDomain = new Map<number, string>();
  const domains = new Map<number, number>();
  for (const { domain, terms } of phrases) {
    for (const term of terms) {
      if (lastDomain.get(term) !== domain) tally(domains, term, 1);
      lastDomain.set(term, domain);
    }
  }
  return [...domains].filter(([, count]) => count >= MIN_DOMAINS).map(([term]) => term);
}

/** Logistic regression by AdaGrad. */
export function trainLexicon(phrases: Phrase[]): StoredLexicon {
  const known = new Map(sharedTerms(phrases).map((term) => [term, { weight: 0, squares: 1 }]));
  const random = randomNumbers(2);
  for (let step = 0; step < EPOCHS * phrases.length; step++) {
    const { terms, label, weight } = phrases[Math.floor(random() * phrases.length)] as Phrase;
    const scale = 1 / Math.sqrt(terms.length);
    let odds = 0;
    for (const term of terms) odds += (known.get(term)?.weight ?? 0) * scale;
    const gradient = (probabilityOf(odds) - label) * weight * scale;
    for (const term of terms) {
      const entry = known.get(term);
      if (!entry) continue;
      entry.squares += gradient ** 2;
      entry.weight -= (RATE * gradient) / Math.sqrt(entry.squares);
    }
  }
  const kept = [...known]
    .filter(([, { weight }]) => Math.abs(weight) >= MIN_WEIGHT)
    .sort((a, b) => a[0] - b[0]);
  return {
    terms: kept.map(([term]) => term),
    weights: kept.map(([, { weight }]) => Number(weight.toFixed(2))),
  };
}
