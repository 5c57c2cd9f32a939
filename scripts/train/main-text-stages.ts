import { type Lexicons, putBlockFeatures } from '../../shared/page/main-text/block-features.ts';
import { PAGE_FEATURES, putContextFeatures } from '../../shared/page/main-text/context-features.ts';
import { FeatureTable, Forest, type StoredForest } from '../../shared/page/main-text/forest.ts';
import { hashText, Lexicon, type StoredLexicon } from '../../shared/page/main-text/lexicon.ts';
import { MIN_EVIDENCE_PAGES, openBlocks } from '../../shared/page/main-text/main-blocks.ts';
import type { StoredModel } from '../../shared/page/main-text/model.ts';
import { digestPage } from '../../shared/page/main-text/page-digest.ts';
import { verdictOf } from '../../shared/page/main-text/page-verdict.ts';
import { gatherEvidence } from '../../shared/page/main-text/site-evidence.ts';
import { SITE_TRENDS, siteFeatures } from '../../shared/page/main-text/site-features.ts';
import { type Survey, surveyPage } from '../../shared/page/main-text/survey.ts';
import { type CookedPage, packPage, unpackBlocks } from '../../shared/page/text/cooked-page.ts';
import { type BoostingOptions, boost, type Rows, randomNumbers } from './main-text-boosting.ts';
import type { Example } from './main-text-examples.ts';
import { collectPhrases, trainLexicon } from './main-text-lexicons.ts';

const FOLDS = 4;
const BLOCK_TREES: BoostingOptions = {
  trees: 110,
  depth: 6,
  rate: 0.12,
  smoothing: 0.3,
  sampleSize: 15_000,
  featureShare: 0.3,
};
const CONTEXT_TREES: BoostingOptions = { ...BLOCK_TREES, trees: 80, depth: 5, rate: 0.1, smoothing: 0.5 };
const SITE_TREES: BoostingOptions = {
  ...BLOCK_TREES,
  trees: 70,
  depth: 4,
  rate: 0.1,
  smoothing: 1,
  featureShare: 0.5,
  trends: SITE_TRENDS,
};
/** How many pages each page of a set counts as. */
const SET_WEIGHTS: Record<string, number> = {
  wcxb: 1,
  'zyte-articles': 3,
  'readability-pages': 2,
  sites: 0.2,
};
/** Blocks lighter than this are sampled, and then stand for those left out. */
const LIGHTEST_ROW = 0.03;
/** Each site is also cut into sites of this many pages, so that small sites are judged as well as large ones. */
const SMALL_SITE = 5;

interface Lesson {
  example: Example;
  table: FeatureTable;
  /** By row. */
  labels: Float32Array;
  weights: Float32Array;
  priors?: Float32Array;
}

export function foldOf(domain: string): number {
  return (hashText(domain) >>> 8) % FOLDS;
}

/** A block weighs about what it can add to its page's F1 or take from it. Short blocks and short pages are evened out. */
function weightsOf({ labels, set, truth }: Example, { size }: Survey): Float32Array {
  const main = labels.reduce((sum, label, block) => sum + (label || 0) * size.between(block, block + 1), 0);
  // A truth that is mostly not in the page's HTML teaches nothing.
  const trust = main < 0.3 * truth.length || main === 0 ? 0 : (SET_WEIGHTS[set] as number);
  const scale = trust / (main + size.all / 10 + 200);
  return labels.map((label, block) =>
    Number.isNaN(label) ? 0 : Math.min(0.5 * trust, scale * (size.between(block, block + 1) + 10)),
  );
}

function rowsOf(lessons: Lesson[]): Rows {
  const random = randomNumbers(3);
  const chosen = lessons.flatMap((lesson) =>
    Array.from(lesson.weights.keys())
      .filter((row) => (lesson.weights[row] as number) > random() * LIGHTEST_ROW)
      .map((row) => ({ lesson, row })),
  );
  const width = lessons[0]?.table.width ?? 0;
  const values = new Float32Array(chosen.length * width);
  for (const [at, { lesson, row }] of chosen.entries()) {
    values.set(lesson.table.values.subarray(row * width, (row + 1) * width), at * width);
  }
  return {
    width,
    values,
    labels: Float32Array.from(chosen, ({ lesson, row }) => lesson.labels[row] as number),
    weights: Float32Array.from(chosen, ({ lesson, row }) =>
      Math.max(LIGHTEST_ROW, lesson.weights[row] as number),
    ),
    priors: Float32Array.from(chosen, ({ lesson, row }) => lesson.priors?.[row] ?? 0),
  };
}

/** One made without each fold, and last one made from everything. */
function byFold<Item, Made>(
  items: Item[],
  domainOf: (item: Item) => string,
  make: (items: Item[]) => Made,
): Made[] {
  return Array.from({ length: FOLDS + 1 }, (_, fold) =>
    make(items.filter((item) => foldOf(domainOf(item)) !== fold)),
  );
}

function forestsOf(lessons: Lesson[], options: BoostingOptions): StoredForest[] {
  return byFold(
    lessons,
    ({ example }) => example.domain,
    (taught) => boost(rowsOf(taught), options),
  );
}

/** Each lesson's log-odds by a forest that never saw its domain, as a new page's will be. */
function outOfFold(lessons: Lesson[], stored: StoredForest[]): Float32Array[] {
  const forests = stored.map((forest) => new Forest(forest));
  return lessons.map(({ example, table }) => (forests[foldOf(example.domain)] as Forest).predict(table));
}

interface JudgedPage extends Omit<Lesson, 'table'> {
  cooked: CookedPage;
}

function siteLessons(pages: JudgedPage[]): Lesson[] {
  const evidence = gatherEvidence(pages);
  if (evidence.pages < MIN_EVIDENCE_PAGES) return [];
  return pages.map(({ example, cooked, labels, weights }) => {
    const blocks = unpackBlocks(cooked);
    const open = openBlocks(blocks);
    return {
      example,
      table: siteFeatures(blocks, open, digestPage(cooked, blocks), evidence),
      labels: Float32Array.from(open, (block) => labels[block] as number),
      weights: Float32Array.from(open, (block) => weights[block] as number),
      priors: Float32Array.from(open, (block) => blocks[block]?.odds ?? 0),
    };
  });
}

function trainSiteStage(pages: JudgedPage[]): StoredForest[] {
  const sites = Map.groupBy(
    pages,
    ({ example }) => `${example.render} ${example.domain} ${new URL(example.url).host}`,
  );
  const lessons = [...sites.values()]
    .filter((site) => site.length >= MIN_EVIDENCE_PAGES)
    .flatMap((site) => {
      const small =
        site.length > SMALL_SITE
          ? Map.groupBy(site, (_, page) => Math.floor(page / SMALL_SITE)).values()
          : [];
      return [site, ...small].flatMap(siteLessons);
    });
  return forestsOf(lessons, SITE_TREES);
}

function trainPageStages(examples: Example[]): { models: Omit<StoredModel, 'site'>[]; pages: JudgedPage[] } {
  const phrases = collectPhrases(examples.filter(({ render }) => render === 'never'));
  const names = byFold(phrases.names, ({ domain }) => domain, trainLexicon);
  const words = byFold(phrases.words, ({ domain }) => domain, trainLexicon);
  const lexicons = names.map((stored, fold) => ({
    names: new Lexicon(stored),
    words: new Lexicon(words[fold] as StoredLexicon),
  }));
  const lessons = examples.map((example) => {
    const { outline, domain, labels } = example;
    const unseen = lexicons[foldOf(domain)] as Lexicons;
    const survey = surveyPage(outline, unseen.names);
    const table = new FeatureTable(labels.length, PAGE_FEATURES);
    putBlockFeatures(table, survey, unseen);
    return { example, survey, table, labels, weights: weightsOf(example, survey) };
  });
  const block = forestsOf(lessons, BLOCK_TREES);
  const blockOdds = outOfFold(lessons, block);
  for (const [index, { table, survey }] of lessons.entries()) {
    putContextFeatures(table, survey, blockOdds[index] as Float32Array);
  }
  const context = forestsOf(lessons, CONTEXT_TREES);
  const odds = outOfFold(lessons, context);
  const pages = lessons.map(({ example, survey, labels, weights }, index) => {
    const verdict = verdictOf(survey, odds[index] as Float32Array);
    return {
      example,
      labels,
      weights,
      cooked: packPage(example.outline, example.shapes, verdict, example.url),
    };
  });
  const models = block.map((forest, fold) => ({
    names: names[fold] as StoredLexicon,
    words: words[fold] as StoredLexicon,
    block: forest,
    context: context[fold] as StoredForest,
  }));
  return { models, pages };
}

/** The model to ship, and one for each fold of domains that was trained without it. */
export function trainModels(examples: Example[]): { whole: StoredModel; folds: StoredModel[] } {
  const { models, pages } = trainPageStages(examples);
  const site = trainSiteStage(pages);
  const folds = models.map((model, fold) => ({ ...model, site: site[fold] as StoredForest }));
  return { whole: folds.pop() as StoredModel, folds };
}
