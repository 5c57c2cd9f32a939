import { BLOCK_FEATURES } from './block-features.ts';
import { type FeatureTable, probabilityOf } from './forest.ts';
import { coreOf, distancesTo, type Measure, offsetFrom, type Span, Totals } from './measures.ts';
import { groupOf, type Region, type Survey, tally } from './survey.ts';

export const PAGE_FEATURES = BLOCK_FEATURES + 29;

const WINDOW = 4;
const SURE = { odds: 1, size: 50 };

/** The unbroken run of blocks with the largest sum of gains. */
function bestRun(blocks: number, gainOf: (block: number) => number): Span {
  const best = { first: 0, end: 0, gain: 0 };
  let first = 0;
  let gain = 0;
  for (let block = 0; block < blocks; block++) {
    if (gain <= 0) [first, gain] = [block, 0];
    gain += gainOf(block);
    if (gain > best.gain) [best.first, best.end, best.gain] = [first, block + 1, gain];
  }
  return { first: best.first, end: best.end };
}

/** The container whose text is most like the expected main text, by F1. */
function bestFit<Container extends Span>(containers: Container[], mass: Totals, size: Totals): Container {
  const fit = (span: Span): number => mass.of(span) / (size.of(span) + mass.all);
  return containers.reduce((best, span) => (fit(span) > fit(best) ? span : best));
}

/** Fills the columns after `BLOCK_FEATURES`: how the first stage judged a block and the blocks around it. */
export function putContextFeatures(table: FeatureTable, survey: Survey, odds: Float32Array): void {
  const { size, regions } = survey;
  const count = odds.length;
  const sizeOf = (block: number): number => (survey.measures[block] as Measure).size;
  const chances = odds.map(probabilityOf);
  const mass = new Totals(count, (block) => (chances[block] as number) * sizeOf(block));
  const votes = new Totals(count, (block) => chances[block] as number);
  const own = survey.outline.blocks.map(({ container }) => regions[container] as Region);
  const massByPath = new Map<number, number>();
  const sizeByPath = new Map<number, number>();
  for (const [block, { path }] of own.entries()) {
    tally(massByPath, path, mass.between(block, block + 1));
    tally(sizeByPath, path, sizeOf(block));
  }
  const fit = bestFit(regions, mass, size);
  const core = coreOf(regions, mass, 0.75);
  const run = bestRun(count, (block) => ((chances[block] as number) - 0.5) * sizeOf(block));
  const toSure = distancesTo(
    count,
    (block) => (odds[block] as number) > SURE.odds && sizeOf(block) > SURE.size,
  );
  const highest = odds.reduce((a, b) => Math.max(a, b), -Infinity);
  const putRegion = (region: Region): void => {
    table.putShare(mass.of(region), size.of(region));
    table.putShare(mass.of(region), mass.all);
  };
  for (const [block, region] of own.entries()) {
    const group = groupOf(region);
    const outer = group.outer ?? group;
    table.seek(block, BLOCK_FEATURES);
    table.put(odds[block] as number);
    table.put((odds[block] as number) - highest);
    for (let step = 1; step <= 2; step++) {
      table.put(votes.between(block - step, block - step + 1));
      table.put(votes.between(block + step, block + step + 1));
    }
    table.putShare(mass.between(block - WINDOW, block), size.between(block - WINDOW, block));
    table.putShare(mass.between(block + 1, block + 1 + WINDOW), size.between(block + 1, block + 1 + WINDOW));
    putRegion(group);
    putRegion(outer);
    putRegion(outer.outer ?? outer);
    putRegion(region.branch ?? region);
    table.putShare(votes.of(group), group.end - group.first);
    table.putShare(massByPath.get(region.path) as number, sizeByPath.get(region.path) as number);
    table.putShare(massByPath.get(region.path) as number, mass.all);
    table.putShare(mass.before(block), mass.all);
    table.putShare(mass.all - mass.before(block + 1), mass.all);
    table.put(offsetFrom(fit, block));
    table.put(offsetFrom(core, block));
    table.put(offsetFrom(run, block));
    table.put(toSure.back[block] as number);
    table.put(toSure.ahead[block] as number);
    table.put(mass.all);
    table.putShare(mass.all, size.all);
    table.putShare(mass.of(fit), size.of(fit));
    table.expect(block, PAGE_FEATURES);
  }
}
