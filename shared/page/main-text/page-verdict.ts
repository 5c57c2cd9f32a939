import type { Role } from '../layout/areas.ts';
import type { PageBlocks } from '../text/blocks.ts';
import type { PageVerdict, Slots } from '../text/cooked-page.ts';
import { headlineOf, putBlockFeatures } from './block-features.ts';
import { PAGE_FEATURES, putContextFeatures } from './context-features.ts';
import { FeatureTable } from './forest.ts';
import { hashText } from './lexicon.ts';
import type { Model } from './model.ts';
import { combine, type Survey, surveyPage } from './survey.ts';

const SLOT_RANGE = 2 ** 24;
/** On a longer page the features would take too much memory, and the roles of its areas decide. */
const MAX_JUDGED_BLOCKS = 50_000;
const SURE = 5;

function isContent(role: Role | undefined): boolean {
  return role === 'main' || role === 'title';
}

function slotsOf({ regions }: Survey): Slots {
  const namedSlots: Slots['namedSlots'] = {};
  const slots = regions.map(({ container: { parent, attributes }, first, end, path }, index) => {
    const outer = regions[parent];
    const edges = attributes.class ? 0 : Number(first === outer?.first) + 2 * Number(end === outer?.end);
    if (attributes.id) namedSlots[index] = hashText(attributes.id.replace(/\d+/g, ''), path) % SLOT_RANGE;
    return combine(path, edges << 2) % SLOT_RANGE;
  });
  return { slots, namedSlots };
}

export function verdictOf(survey: Survey, odds: Float32Array): PageVerdict {
  const block = headlineOf(survey);
  // A heading in the page's header is as a rule the name of the site.
  return { odds, headline: isContent(survey.outline.blocks[block]?.role) ? block : -1, ...slotsOf(survey) };
}

/** How likely each block is to be main content, from the page alone. */
export function judgePage(outline: PageBlocks, model: Model): PageVerdict {
  const survey = surveyPage(outline, model.names);
  if (outline.blocks.length > MAX_JUDGED_BLOCKS) {
    return verdictOf(
      survey,
      Float32Array.from(outline.blocks, ({ role }) => (isContent(role) ? SURE : -SURE)),
    );
  }
  const table = new FeatureTable(outline.blocks.length, PAGE_FEATURES);
  putBlockFeatures(table, survey, model);
  putContextFeatures(table, survey, model.block.predict(table));
  return verdictOf(survey, model.context.predict(table));
}
