import { ROLES } from '../../layout/areas.ts';
import { FeatureTable } from './feature-table.ts';
import { HINTS } from './hints.ts';
import type { Landmarks } from './landmarks.ts';
import { type Lexicon, termsOf } from './lexicon.ts';
import type { Measure } from './measures.ts';
import { headingLevel, type Region, type Survey } from './survey.ts';

/** The classes of the Web Content Extraction Benchmark. A `collection` is a shop's category. */
export const PAGE_KINDS = [
  'article',
  'documentation',
  'forum',
  'product',
  'collection',
  'listing',
  'service',
] as const;

export type PageKind = (typeof PAGE_KINDS)[number];

const TYPE_SIGNS = Object.entries({
  article: /article|BlogPosting/i,
  product: /\bproduct(group)?\b/i,
  list: /ItemList|CollectionPage|product\.group/,
  forum: /Discussion|QAPage|Question\b|discourse|phpbb|vbulletin/i,
  service: /Service|Business|SoftwareApplication/,
  manual: /TechArticle|sphinx|docutils|docusaurus|mkdocs|vitepress|docbook|doxygen|javadoc|gitbook|wiki/i,
});

const ADDRESS_SIGNS = Object.entries({
  article: /\/(blogs?|news|articles?|posts?|story|stories|20\d\d)\/.*[a-z]/i,
  product: /\/(produ[ck]t\w{0,2}|produit|prodotto|items?|p|dp|ip|itm|goods)[/.?]/i,
  collection: /\/(collections?|categor\w+|kategor\w+|catalog\w*|shop|c)\//i,
  listing: /[/?&](tags?|page|paged|archives?|author|search|cat|s)[/=]|\/(blog|news)\/?$/i,
  forum: /forum|thread|topic|discuss|\/(t|questions)\//i,
  documentation: /\b(docs?|documentation|manual|reference|api|guides?|wiki|tutorials?)\b/i,
  service: /\b(services?|solutions?|features?|pricing|platform|about)\b/i,
});

const SUMMARY_FEATURES = 20 + TYPE_SIGNS.length;
const KIND_FEATURES =
  SUMMARY_FEATURES + 11 + ADDRESS_SIGNS.length + ROLES.length + HINTS.length + PAGE_KINDS.length;
export const PAGE_FEATURES: number = SUMMARY_FEATURES + PAGE_KINDS.length;

const MAX_KIND_TERMS = 300;
const LEAD_BLOCKS = 25;

/** The words by which a kind of page is known: those of its title, and of the short lines that follow its headline. */
export function kindTerms({ claims, texts, measures }: Survey, headline: number): number[] {
  const terms = new Set(termsOf(claims.title, 12));
  for (let block = Math.max(0, headline); block < texts.length && terms.size < MAX_KIND_TERMS; block++) {
    if (block > headline + 4 * LEAD_BLOCKS) break;
    if ((measures[block] as Measure).prose === 0)
      for (const term of termsOf(texts[block] as string, 4)) terms.add(term);
  }
  return [...terms];
}

function putSummary(table: FeatureTable, survey: Survey, marks: Landmarks): void {
  const { pageBlocks, claims, size, prose, linked } = survey;
  const { headline, prices } = marks;
  const sizeWhere = (passes: (region: Region, block: number) => boolean): number =>
    marks.own.reduce(
      (sum, region, block) => sum + (passes(region, block) ? size.between(block, block + 1) : 0),
      0,
    );
  table.subject = 'page';
  table.put('size', size.all);
  table.put('prose', prose.all);
  table.putShare('linkedShare', linked.all, size.all);
  table.putShare('proseShare', prose.all, size.all);
  table.putShare('densestHolds', prose.of(marks.densest), prose.all);
  table.putShare('densestOwns', marks.proseByGroup.get(marks.densest) ?? 0, prose.all);
  table.putShare(
    'mainShare',
    sizeWhere((_, block) => pageBlocks.blocks[block]?.role === 'main'),
    size.all,
  );
  table.putShare(
    'commentShare',
    sizeWhere((_, block) => pageBlocks.blocks[block]?.role === 'comments'),
    size.all,
  );
  table.putShare(
    'cardShare',
    sizeWhere(({ card }) => card !== undefined),
    size.all,
  );
  table.putShare(
    'codeShare',
    sizeWhere(({ container }) => container.tag === 'pre'),
    size.all,
  );
  table.put('metas', claims.metas);
  table.put('articles', pageBlocks.containers.filter(({ tag }) => tag === 'article').length);
  table.putFlag(
    'hasMain',
    pageBlocks.containers.some(({ tag, attributes }) => tag === 'main' || attributes.role === 'main'),
  );
  table.put('prices', prices.all);
  table.put('leadPrices', prices.between(headline, headline + LEAD_BLOCKS));
  table.put('leadProse', prose.between(headline, headline + LEAD_BLOCKS));
  table.put('headlineSize', size.between(headline, headline + 1));
  table.putShare('proseBeforeHeadline', prose.before(headline), prose.all);
  table.putShare('storyShare', size.of(marks.story), size.all);
  table.putShare('wordsKnown', marks.wordScores.filter(Boolean).length, marks.wordScores.length);
  table.subject = 'type';
  for (const [name, sign] of TYPE_SIGNS) table.putFlag(name, sign.test(claims.types));
}

function putMakeUp(table: FeatureTable, { pageBlocks, measures, size }: Survey, { own }: Landmarks): void {
  const byRole = new Array<number>(ROLES.length).fill(0);
  const byHint = new Array<number>(HINTS.length).fill(0);
  const counts = { headings: 0, linkedHeadings: 0, code: 0, digits: 0 };
  for (const [block, region] of own.entries()) {
    const measure = measures[block] as Measure;
    (byRole[ROLES.indexOf(pageBlocks.blocks[block]?.role ?? 'main')] as number) += measure.size;
    for (let hints = region.hints; hints !== 0; hints &= hints - 1) {
      (byHint[31 - Math.clz32(hints & -hints)] as number) += measure.size;
    }
    if (headingLevel(region) > 0) counts[measure.links > 0 ? 'linkedHeadings' : 'headings']++;
    counts.code += measure.code * measure.size;
    counts.digits += measure.digits * measure.size;
  }
  table.subject = 'page';
  table.put('headings', counts.headings);
  table.put('linkedHeadings', counts.linkedHeadings);
  table.putShare('inlineCodeShare', counts.code, size.all);
  table.putShare('digitShare', counts.digits, size.all);
  table.putShare('images', pageBlocks.containers[0]?.images ?? 0, own.length);
  table.subject = 'roleShare';
  for (const [index, role] of ROLES.entries()) table.putShare(role, byRole[index] as number, size.all);
  table.subject = 'hintShare';
  for (const [bit, hint] of HINTS.entries()) table.putShare(hint, byHint[bit] as number, size.all);
}

/** One row, by which the page's kind is told. `lexicons` are by kind. */
export function kindFeatures(survey: Survey, marks: Landmarks, lexicons: Lexicon[]): FeatureTable {
  const table = new FeatureTable(1, KIND_FEATURES);
  const { address } = survey.claims;
  const steps = address.split('/').filter(Boolean);
  putSummary(table, survey, marks);
  putMakeUp(table, survey, marks);
  table.subject = 'story';
  table.put('controls', marks.story.container.controls);
  table.put('images', marks.story.container.images);
  table.putShare('linkedShare', survey.linked.of(marks.story), survey.size.of(marks.story));
  table.subject = 'address';
  table.put('steps', steps.length);
  table.put('lastWords', steps.at(-1)?.split(/[-_]/).length ?? 0);
  table.putFlag('hasNumber', /\d{4}/.test(address));
  for (const [name, sign] of ADDRESS_SIGNS) table.putFlag(name, sign.test(address));
  table.subject = 'wording';
  const terms = kindTerms(survey, marks.headline);
  for (const [index, kind] of PAGE_KINDS.entries())
    table.put(kind, (lexicons[index] as Lexicon).score(terms));
  table.endRow(0);
  return table;
}

/** One row, which every block of the page shares. `odds` are by kind. */
export function pageFeatures(kindRow: FeatureTable, odds: number[]): FeatureTable {
  const table = new FeatureTable(1, PAGE_FEATURES);
  table.putRow(kindRow, 0, SUMMARY_FEATURES);
  table.subject = 'kind';
  for (const [index, kind] of PAGE_KINDS.entries()) table.put(kind, odds[index] as number);
  table.endRow(0);
  return table;
}

export function likeliestKind(odds: number[]): PageKind {
  return PAGE_KINDS[odds.indexOf(Math.max(...odds))] as PageKind;
}
