import type { Example } from '../../schema/discovery-settings.ts';
import { sigmoid } from '../links/link-ranker.ts';
import { termsOf, topTerms } from '../words/terms.ts';
import type { TopicWords } from '../words/topic-words.ts';
import { type BayesModel, bayesJudge, trainBayes } from './naive-bayes.ts';

const MAX_TEXT_LENGTH = 20_000;
const SAMPLE_TERMS = 150;
const LATER_TERMS = 50;
const TITLE_REPEATS = 3;
const RELABELLINGS = 2;
/** Many pages on a topic use none of its words, so their absence counts for less than their presence. */
const ABSENCE_WEIGHT = 0.5;

/**
 * A page on the topic that is trained on as off it teaches the classifier to refuse its like for good. So where no
 * example shows the border, a page this far below it is first taken to be on the topic.
 */
const LENIENCE = 1;
/** Naive Bayes has learned from labels that the topic's words gave, so the two are not independent. */
const BAYES_WEIGHT = 0.6;
/** With fewer sites to learn from, the classifier cannot tell a narrow refusal from a clear one. */
const DOUBT = { odds: -1.75, leastSites: 20 };

/** What the classifier keeps of a page. JSON. */
export interface Sample {
  terms: string[];
  /** The log-odds that the topic's own words give. */
  wordOdds: number;
  /** Where the user gave one. */
  onTopic?: boolean;
  /** A seed counts as on the topic, but it may be a general directory, so it tests nothing. */
  isSeed?: boolean;
}

/** JSON. */
export interface TopicModel {
  bayes: BayesModel;
  /** Falls when labelled examples show that the topic's words mislead. */
  wordTrust: number;
}

export const UNTRAINED: TopicModel = { bayes: { weights: [], slope: 0, middle: 0 }, wordTrust: 1 };

/** The examples that were given as text. */
export function exampleSamples(examples: Example[], words: TopicWords): Sample[] {
  return examples.flatMap(({ text, onTopic }) =>
    text ? [{ ...sampleOf({ title: '', text }, words), onTopic }] : [],
  );
}

export function sampleOf(page: { title: string; text: string }, words: TopicWords): Sample {
  const text = `${page.title.slice(0, 300)}\n`.repeat(TITLE_REPEATS) + page.text.slice(0, MAX_TEXT_LENGTH);
  const terms = termsOf(text);
  const evidence = words.counts(text).reduce((sum, count) => sum + Math.log2(1 + count), 0);
  const byChance = 0.7 + 0.8 * Math.sqrt((words.terms.length * terms.length) / 250);
  const wordOdds = Math.max(-2, Math.min(4, 2.5 * Math.log((evidence + 0.3) / byChance)));
  return { terms: topTerms(terms, SAMPLE_TERMS), wordOdds: Math.round(wordOdds * 100) / 100 };
}

/**
 * One sample for a site's first pages, given the `wordOdds` of each. The home page has half the weight however many
 * follow, since inner pages such as "About" seldom use the topic's words.
 */
export function pooled(earlier: Sample, next: Sample, [home = 0, ...later]: number[]): Sample {
  const known = new Set(earlier.terms);
  const fresh = next.terms.filter((term) => !known.has(term)).slice(0, LATER_TERMS);
  const wordOdds = (home + later.reduce((sum, odds) => sum + odds, 0) / later.length) / 2;
  return { ...earlier, terms: [...known, ...fresh], wordOdds: Math.round(wordOdds * 100) / 100 };
}

/** A splash page or a frameset says too little to judge a site by. */
export function isThin({ terms, wordOdds, onTopic }: Sample): boolean {
  return terms.length < 5 && wordOdds < 0 && onTopic === undefined;
}

/** Gives a page's log-odds of being on the topic. */
export function topicJudge({ bayes, wordTrust }: TopicModel): (sample: Sample) => number {
  const judge = bayesJudge(bayes);
  return ({ terms, wordOdds }) => combine(judge(terms), wordOdds, wordTrust, bayes);
}

/** What a form on a site with these log-odds is worth, from 0 to 1. A narrow refusal leaves it worth a little. */
export function topicWeight(odds: number, knownSites: number): number {
  return odds > (knownSites < DOUBT.leastSites ? 0 : DOUBT.odds) ? sigmoid(odds) : 0;
}

/**
 * The topic's words and the labelled samples give the others a first label. Then Naive Bayes, trained on all
 * but the sample in question, corrects those labels. Returns each sample's final log-odds too.
 */
export function trainTopic(samples: Sample[]): { model: TopicModel; odds: number[] } {
  const examples = samples.filter(({ onTopic }) => onTopic !== undefined);
  const misled = examples.filter(({ onTopic, wordOdds }) => onTopic !== wordOdds > 0).length;
  const wordTrust = Math.max(0, 1 - (2.5 * misled) / (examples.length + 1));
  const labelOf = ({ onTopic, isSeed }: Sample): boolean | undefined => onTopic ?? (isSeed || undefined);
  const labelled = samples.flatMap((sample) => {
    const onTopic = labelOf(sample);
    return onTopic === undefined ? [] : [{ terms: sample.terms, onTopic }];
  });
  const lenience = examples.length === 0 ? LENIENCE : 0;
  let model: TopicModel = { bayes: trainBayes(labelled).model, wordTrust };
  let odds = samples.map(topicJudge(model));
  for (let pass = 0; pass < RELABELLINGS && labelled.length < samples.length; pass++) {
    const { model: bayes, heldOut } = trainBayes(
      samples.map((sample, index) => ({
        ...sample,
        onTopic: labelOf(sample) ?? (odds[index] ?? 0) > -lenience / (pass + 1),
      })),
    );
    model = { bayes, wordTrust };
    odds = samples.map(({ wordOdds }, index) => combine(heldOut[index] ?? 0, wordOdds, wordTrust, bayes));
  }
  return { model, odds };
}

function combine(bayesOdds: number, wordOdds: number, wordTrust: number, { slope }: BayesModel): number {
  return slope === 0
    ? wordOdds
    : BAYES_WEIGHT * bayesOdds + wordTrust * wordOdds * (wordOdds < 0 ? ABSENCE_WEIGHT : 1);
}
