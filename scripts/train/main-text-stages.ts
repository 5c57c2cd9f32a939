import { blockFeatures } from '../../shared/page/main-text/features/block-features.ts';
import {
  contextFeatures,
  revisedOdds,
  undecidedBlocks,
} from '../../shared/page/main-text/features/context-features.ts';
import type { FeatureTable } from '../../shared/page/main-text/features/feature-table.ts';
import type { StoredForest } from '../../shared/page/main-text/features/forest.ts';
import { findLandmarks, type Landmarks } from '../../shared/page/main-text/features/landmarks.ts';
import { hashText, Lexicon } from '../../shared/page/main-text/features/lexicon.ts';
import {
  kindFeatures,
  kindTerms,
  PAGE_KINDS,
  pageFeatures,
} from '../../shared/page/main-text/features/page-kind.ts';
import {
  groupOf,
  type Region,
  type Survey,
  surveyPage,
} from '../../shared/page/main-text/features/survey.ts';
import { MIN_EVIDENCE_PAGES, openBlocks } from '../../shared/page/main-text/main-blocks.ts';
import type { StoredModel } from '../../shared/page/main-text/model.ts';
import { digestPage } from '../../shared/page/main-text/page-digest.ts';
import { verdictOf } from '../../shared/page/main-text/page-verdict.ts';
import { gatherEvidence } from '../../shared/page/main-text/site-evidence.ts';
import { siteFeatures, siteTrend } from '../../shared/page/main-text/site-features.ts';
import { type CookedPage, packPage, unpackBlocks } from '../../shared/page/text/cooked-page.ts';
import type { BoostingOptions } from './main-text-boosting.ts';
import type { Example } from './main-text-examples.ts';
import { byFold, foldOf, forestsOf, type Lesson, outOfFold } from './main-text-lessons.ts';
import { collectPhrases, trainLexicon } from './main-text-lexicons.ts';

const BLOCK_TREES: BoostingOptions = {
  trees: 120,
  depth: 6,
  rate: 0.1,
  smoothing: 0.3,
  sampleSize: 25_000,
  featureShare: 0.25,
};
const CONTEXT_TREES: BoostingOptions = { ...BLOCK_TREES, trees: 50, depth: 5, rate: 0.06, smoothing: 1 };
const KIND_TREES: BoostingOptions = { ...BLOCK_TREES, trees: 60, depth: 3, rate: 0.2, smoothing: 2 };
const SITE_TREES: BoostingOptions = {
  ...BLOCK_TREES,
  trees: 70,
  depth: 4,
  rate: 0.1,
  smoothing: 1,
  featureShare: 0.5,
  trendOf: siteTrend,
};
/** How many pages each page of a set counts as. */
const SET_WEIGHTS: Record<string, number> = {
  wcxb: 1,
  'zyte-articles': 3,
  'readability-pages': 3,
  sites: 0.2,
};
/** The same in telling kinds apart, where a site's many pages say little more than one. */
const KIND_WEIGHTS: Record<string, number> = {
  wcxb: 1,
  'zyte-articles': 0.5,
  'readability-pages': 0.3,
  sites: 0.06,
};
const CUT_PROSE = 1500;
const KIND_EPOCHS = 10;
/** Each site is also cut into sites of this many pages, so that small sites are judged as well as large ones. */
const SMALL_SITE = 5;
/** One page in this many is also taught with its words unknown, as those of most languages are. */
const FOREIGN_PAGES = 4;
const NO_WORDS = new Lexicon({ terms: [], weights: [] });

/** A page, measured with lexicons that never saw its domain. */
interface SurveyedPage {
  example: Example;
  domain: string;
  isForeign: boolean;
  survey: Survey;
  marks: Landmarks;
  names: Lexicon;
  /** By block. */
  weights: Float32Array;
}

interface JudgedPage extends Pick<SurveyedPage, 'example' | 'weights' | 'isForeign'> {
  cooked: CookedPage;
}

/** Some labels stop in the middle of a long text, which would teach that long texts lose their ends. */
function cutShortBlocks(labels: Float32Array, { prose }: Survey, own: Region[]): (block: number) => boolean {
  const last = labels.findLastIndex((label, block) => label > 0.5 && prose.between(block, block + 1) > 0);
  const paragraph = own[last];
  if (!paragraph) return () => false;
  const body = groupOf(paragraph);
  const rest = own
    .slice(last + 1, body.end)
    .map((region, at) => (region.path === paragraph.path ? prose.between(last + 1 + at, last + 2 + at) : 0));
  const isCut = rest.reduce((sum, amount) => sum + amount, 0) > CUT_PROSE;
  return (block) => isCut && block > last && block < body.end;
}

/** A block weighs about what it can add to its page's F1 or take from it. Short blocks and short pages are evened out. */
function weightsOf(
  { labels, set, truth }: Example,
  survey: Survey,
  { headline, own }: Landmarks,
): Float32Array {
  const { size } = survey;
  const cutShort = cutShortBlocks(labels, survey, own);
  const main = labels.reduce((sum, label, block) => sum + (label || 0) * size.between(block, block + 1), 0);
  // A truth that is mostly not in the page's HTML teaches nothing.
  const trust = main < 0.3 * truth.length || main === 0 ? 0 : (SET_WEIGHTS[set] as number);
  const scale = trust / (main + size.all / 10 + 200);
  // The sets disagree on the headline, which a rule keeps.
  return labels.map((label, block) =>
    Number.isNaN(label) || ((block === headline || cutShort(block)) && label < 0.5)
      ? 0
      : Math.min(0.5 * trust, scale * (size.between(block, block + 1) + 10)),
  );
}

function pick(values: Float32Array, blocks: number[]): number[] {
  return blocks.map((block) => values[block] as number);
}

function trainLexicons(examples: Example[]): Pick<StoredModel, 'names' | 'words'>[] {
  const { names, words } = collectPhrases(examples.filter(({ render }) => render === 'never'));
  return byFold((isTaught) => ({
    names: trainLexicon(names.filter(isTaught)),
    words: trainLexicon(words.filter(isTaught)),
  }));
}

function surveyExamples(examples: Example[], stored: Pick<StoredModel, 'names' | 'words'>[]): SurveyedPage[] {
  const lexicons = stored.map(({ names, words }) => ({
    names: new Lexicon(names),
    words: new Lexicon(words),
  }));
  return examples.flatMap((example) => {
    const { pageBlocks, claims, domain, url } = example;
    const { names, words } = lexicons[foldOf(domain)] as (typeof lexicons)[number];
    const survey = surveyPage(pageBlocks, claims, names);
    const readings = (hashText(url) >>> 8) % FOREIGN_PAGES === 0 ? [words, NO_WORDS] : [words];
    return readings.map((lexicon) => {
      const marks = findLandmarks(survey, lexicon);
      const weights = weightsOf(example, survey, marks);
      return { example, domain, isForeign: lexicon === NO_WORDS, survey, marks, names, weights };
    });
  });
}

/** `rows` are by page, and `odds` by page and then by kind. */
function trainKinds(pages: SurveyedPage[]): {
  models: Pick<StoredModel, 'kindWords' | 'kinds'>[];
  rows: FeatureTable[];
  odds: number[][];
} {
  const weightOf = ({ example: { kind, set } }: SurveyedPage): number =>
    kind ? (KIND_WEIGHTS[set] as number) : 0;
  const phrases = pages
    .filter(({ isForeign }) => !isForeign)
    .map((page) => ({
      ...page.example,
      terms: kindTerms(page.survey, page.marks.headline),
      weight: weightOf(page),
    }))
    .sort((a, b) => a.domain.localeCompare(b.domain));
  const kindWords = byFold((isTaught) =>
    PAGE_KINDS.map((kind) =>
      trainLexicon(
        phrases.filter(isTaught).map(({ domain, terms, weight, kind: own }) => ({
          domain,
          terms,
          weight,
          label: Number(own === kind),
        })),
        KIND_EPOCHS,
      ),
    ),
  );
  const lexicons = kindWords.map((stored) => stored.map((lexicon) => new Lexicon(lexicon)));
  const rows = pages.map(({ survey, marks, domain, isForeign }) =>
    kindFeatures(
      survey,
      marks,
      isForeign ? PAGE_KINDS.map(() => NO_WORDS) : (lexicons[foldOf(domain)] as Lexicon[]),
    ),
  );
  const trained = PAGE_KINDS.map((kind) => {
    const lessons = pages.map((page, index) => ({
      domain: page.domain,
      table: rows[index] as FeatureTable,
      labels: [Number(page.example.kind === kind)],
      weights: [weightOf(page)],
    }));
    const forests = forestsOf(lessons, KIND_TREES);
    return { forests, odds: outOfFold(lessons, forests) };
  });
  return {
    models: kindWords.map((words, fold) => ({
      kindWords: words,
      kinds: trained.map(({ forests }) => forests[fold] as StoredForest),
    })),
    rows,
    odds: pages.map((_, page) => trained.map(({ odds }) => odds[page]?.[0] as number)),
  };
}

function trainBlocks(
  pages: SurveyedPage[],
  kinds: { rows: FeatureTable[]; odds: number[][] },
): { block: StoredForest[]; context: StoredForest[]; judged: JudgedPage[] } {
  const first = pages.map(({ example, domain, survey, marks, names, weights }, page): Lesson => {
    const shared = pageFeatures(kinds.rows[page] as FeatureTable, kinds.odds[page] as number[]);
    return { domain, table: blockFeatures(survey, marks, shared, names), labels: example.labels, weights };
  });
  const block = forestsOf(first, BLOCK_TREES);
  const firstOdds = outOfFold(first, block);
  const second = pages.map(({ example, domain, survey, marks, weights }, page): Lesson => {
    const odds = firstOdds[page] as Float32Array;
    const open = undecidedBlocks(odds);
    const table = contextFeatures((first[page] as Lesson).table, survey, marks, odds);
    return {
      domain,
      table,
      labels: pick(example.labels, open),
      weights: pick(weights, open),
      priors: pick(odds, open),
    };
  });
  const context = forestsOf(second, CONTEXT_TREES);
  const revisions = outOfFold(second, context);
  const judged = pages.map(({ example, survey, marks, weights, isForeign }, page) => {
    const odds = revisedOdds(firstOdds[page] as Float32Array, revisions[page] as Float32Array);
    const verdict = verdictOf(survey, marks, kinds.odds[page] as number[], odds);
    return {
      example,
      weights,
      isForeign,
      cooked: packPage(example.pageBlocks, example.shapes, verdict, example.url),
    };
  });
  return { block, context, judged };
}

function siteLessons(pages: JudgedPage[]): Lesson[] {
  const evidence = gatherEvidence(pages);
  if (evidence.pages < MIN_EVIDENCE_PAGES) return [];
  return pages.map(({ example, cooked, weights }) => {
    const blocks = unpackBlocks(cooked);
    const open = openBlocks(blocks);
    return {
      domain: example.domain,
      table: siteFeatures(blocks, open, digestPage(cooked, blocks), evidence),
      labels: pick(example.labels, open),
      weights: pick(weights, open),
      priors: open.map((block) => blocks[block]?.odds ?? 0),
    };
  });
}

function trainSiteStage(pages: JudgedPage[]): StoredForest[] {
  const sites = Map.groupBy(
    pages.filter(({ isForeign }) => !isForeign),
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

/** The model to ship, and one for each fold of domains that was trained without it. */
export function trainModels(examples: Example[]): { whole: StoredModel; folds: StoredModel[] } {
  const lexicons = trainLexicons(examples);
  const pages = surveyExamples(examples, lexicons);
  const kinds = trainKinds(pages);
  const { block, context, judged } = trainBlocks(pages, kinds);
  const site = trainSiteStage(judged);
  const folds = lexicons.map((lexicon, fold) => ({
    ...lexicon,
    ...kinds.models[fold],
    block: block[fold],
    context: context[fold],
    site: site[fold],
  })) as StoredModel[];
  return { whole: folds.pop() as StoredModel, folds };
}
