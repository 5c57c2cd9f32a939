import { Argument, Command, Option } from 'commander';
import { BENCHMARKS } from '../labelled/benchmarks.ts';
import { SavedRenders } from '../labelled/saved-pages.ts';
import { unseenModels } from '../train/main-text-folds.ts';
import { evaluateCache } from './cache.ts';
import { scoreMetadata } from './credits.ts';
import { type Extractor, readability, sitefold } from './extractors.ts';
import { markdownTable, scoreBenchmark, scoreShops, scoreSites } from './main-text.ts';
import { evaluateSegments } from './segments.ts';

const PARTS = ['sites', ...BENCHMARKS, 'shops', 'metadata', 'cache', 'segments'] as const;
const ROWS = ['miss', 'never', 'always', 'readability'] as const;

type Part = (typeof PARTS)[number];
type RowName = (typeof ROWS)[number];

async function extractorFor(row: RowName, data: string, renders: SavedRenders): Promise<Extractor> {
  return row === 'readability' ? readability : sitefold(row, renders, await unseenModels(data, renders));
}

async function evaluate(part: Part, data: string, rows: RowName[], renders: SavedRenders): Promise<string> {
  if (part === 'cache') return evaluateCache(data);
  if (part === 'segments') return evaluateSegments(data);
  if (part === 'metadata') return markdownTable(part, scoreMetadata(data));
  const scores = new Map<string, Record<string, number>>();
  // A single page is always a miss.
  for (const row of rows.filter((name) => part === 'sites' || part === 'shops' || name !== 'always')) {
    const name = row === 'readability' ? 'Readability' : `\`--render ${row}\``;
    console.error(`Scoring ${name} on ${part}`);
    const extract = await extractorFor(row, data, renders);
    if (part === 'sites') scores.set(name, await scoreSites(data, extract));
    else if (part === 'shops') scores.set(name, await scoreShops(data, extract));
    else scores.set(name, await scoreBenchmark(data, part, extract));
  }
  return markdownTable(part, scores);
}

await new Command('evaluate')
  .description('Measure main text, the template cache and segmentation on labelled pages')
  .argument('<data>', 'the folder of data sets that docs/main-text.md describes')
  .addArgument(new Argument('[parts...]', 'what to measure').choices(PARTS).default(PARTS))
  .addOption(new Option('--rows <rows...>', 'the extractors to score').choices(ROWS).default(ROWS))
  .action(async (data: string, parts: Part[], { rows }: { rows: RowName[] }) => {
    const renders = new SavedRenders();
    try {
      for (const part of parts) console.log(`${await evaluate(part, data, rows, renders)}\n`);
    } finally {
      await renders.close();
    }
  })
  .parseAsync();
