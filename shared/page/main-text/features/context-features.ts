import { BLOCK_FEATURES } from './block-features.ts';
import { FeatureTable } from './feature-table.ts';
import { probabilityOf } from './forest.ts';
import type { Landmarks } from './landmarks.ts';
import { coreOf, distancesTo, type Measure, offsetFrom, type Span, Totals } from './measures.ts';
import { groupOf, type Region, type Survey, tally } from './survey.ts';

const CONTEXT_FEATURES = BLOCK_FEATURES + 34;
/** Most blocks are plainly menus or plainly prose. Those with log-odds this far from even are judged no further. */
const DECIDED = 4.5;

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

export function undecidedBlocks(odds: Float32Array): number[] {
  const open: number[] = [];
  for (let block = 0; block < odds.length; block++)
    if (Math.abs(odds[block] as number) < DECIDED) open.push(block);
  return open;
}

/** A row for each unsettled block: its own features, and how the first stage judged it and the blocks around it. */
export function contextFeatures(
  blockRows: FeatureTable,
  survey: Survey,
  { own, toHeading, shared }: Landmarks,
  odds: Float32Array,
): FeatureTable {
  const { size, regions } = survey;
  const count = odds.length;
  const sizeOf = (block: number): number => (survey.measures[block] as Measure).size;
  const chances = odds.map(probabilityOf);
  const mass = new Totals(count, (block) => (chances[block] as number) * sizeOf(block));
  const votes = new Totals(count, (block) => chances[block] as number);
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
  const open = undecidedBlocks(odds);
  const table = new FeatureTable(open.length, CONTEXT_FEATURES);
  const putSpan = (subject: string, span: Span): void => {
    table.subject = subject;
    table.putShare('chance', mass.of(span), size.of(span));
    table.putShare('massShare', mass.of(span), mass.all);
  };
  for (const [row, block] of open.entries()) {
    const region = own[block] as Region;
    const group = groupOf(region);
    const outer = group.outer ?? group;
    const heading = toHeading.back[block + 1] === 1 ? block : block - (toHeading.back[block] as number);
    table.putRow(blockRows, block);
    putSpan('section', {
      first: Math.max(0, heading),
      end: Math.min(count, block + (toHeading.ahead[block] as number)),
    });
    putSpan('withHeadline', shared[block] as Region);
    putSpan('branch', region.branch ?? region);
    putSpan('outermost', outer.outer ?? outer);
    putSpan('outer', outer);
    putSpan('group', group);
    table.putShare('votes', votes.of(group), group.end - group.first);
    table.subject = 'path';
    table.putShare('chance', massByPath.get(region.path) as number, sizeByPath.get(region.path) as number);
    table.putShare('massShare', massByPath.get(region.path) as number, mass.all);
    table.subject = 'judged';
    table.put('odds', odds[block] as number);
    table.put('belowBest', (odds[block] as number) - highest);
    table.put('previous', votes.between(block - 1, block));
    table.put('next', votes.between(block + 1, block + 2));
    table.put('secondPrevious', votes.between(block - 2, block - 1));
    table.put('secondNext', votes.between(block + 2, block + 3));
    table.putShare('windowBefore', mass.between(block - WINDOW, block), size.between(block - WINDOW, block));
    table.putShare(
      'windowAfter',
      mass.between(block + 1, block + 1 + WINDOW),
      size.between(block + 1, block + 1 + WINDOW),
    );
    table.put('massBefore', mass.before(block));
    table.putShare('shareBefore', mass.before(block), mass.all);
    table.putShare('shareAfter', mass.all - mass.before(block + 1), mass.all);
    table.put('fromFit', offsetFrom(fit, block));
    table.put('fromCore', offsetFrom(core, block));
    table.put('fromRun', offsetFrom(run, block));
    table.put('sinceSure', toSure.back[block] as number);
    table.put('untilSure', toSure.ahead[block] as number);
    table.put('mass', mass.all);
    table.putShare('massShare', mass.all, size.all);
    table.putShare('fitChance', mass.of(fit), size.of(fit));
    table.endRow(row);
  }
  return table;
}

/** The first stage's log-odds, with the second's corrections. */
export function revisedOdds(odds: Float32Array, revisions: Float32Array): Float32Array {
  const revised = odds.slice();
  for (const [row, block] of undecidedBlocks(odds).entries())
    (revised[block] as number) += revisions[row] as number;
  return revised;
}
