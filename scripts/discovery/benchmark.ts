/**
 * Compares discovery with other crawlers, and with itself under other settings, on seeded webs.
 *
 *   node scripts/discovery/benchmark.ts DATA [--seeds 1,2] [--settings-seeds 1] [--scale N] [--charts FOLDER]
 *     [--baselines-only] [--no-habits]
 *
 * `--settings-seeds` names those of the seeds on which other settings are tried; by default, all.
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { drawCurves } from './curves.ts';
import { readMaterial, TOPICS } from './material.ts';
import { BASELINES, harvestCurve, OTHER_SETTINGS } from './strategies.ts';
import { Web } from './web.ts';

const BUDGET = 1000;
const MARKS = [100, 250, 500, BUDGET];

/** Each strategy's curve on one topic of one web. */
type Curves = Map<string, number[]>;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: 'string', default: '1' },
    'settings-seeds': { type: 'string' },
    scale: { type: 'string', default: '1' },
    charts: { type: 'string' },
    'baselines-only': { type: 'boolean' },
    'no-habits': { type: 'boolean' },
  },
});
if (!positionals[0]) throw new Error('Give the folder that holds wcxb and formasaurus');
const material = readMaterial(positionals[0]);
const settingsSeeds = values['baselines-only']
  ? []
  : (values['settings-seeds'] ?? values.seeds).split(',').map(Number);
const runs: Curves[] = [];
for (const seed of values.seeds.split(',').map(Number)) {
  const strategies = { ...BASELINES, ...(settingsSeeds.includes(seed) && OTHER_SETTINGS) };
  for (const topic of TOPICS.keys()) {
    const web = new Web(material, seed, { scale: Number(values.scale), hasHabits: !values['no-habits'] });
    const run: Curves = new Map();
    for (const [name, strategy] of Object.entries(strategies)) {
      run.set(name, harvestCurve(web, topic, await strategy(web, topic, BUDGET), BUDGET));
    }
    runs.push(run);
    const found = Array.from(run.values(), (curve) => curve.at(-1));
    console.error(
      `Web ${seed} (${web.sites.length} sites), ${TOPICS[topic]?.words}: ${found.join(' ')} of ${web.allRelevantForms(topic)} forms`,
    );
  }
}
compare(Object.keys(BASELINES), 'discovery-baselines.svg');
compare(['discovery', ...Object.keys(OTHER_SETTINGS)]);

/** Prints, and may draw, the mean curves, over the runs that have all of these strategies. */
function compare(names: string[], chart?: string): void {
  const shared = runs.filter((run) => names.every((name) => run.has(name)));
  if (shared.length === 0) return;
  const means = names.map((name): [string, number[]] => [
    name,
    Array.from(
      { length: BUDGET },
      (_, at) => shared.reduce((sum, run) => sum + (run.get(name)?.[at] ?? 0), 0) / shared.length,
    ),
  ]);
  const ours = means[0]?.[1].at(-1) ?? 0;
  console.log(`| Fetches | ${MARKS.join(' | ')} | Discovery ÷ this |\n|${' --- |'.repeat(MARKS.length + 2)}`);
  for (const [name, curve] of means) {
    const ratio = ours / (curve.at(-1) ?? 0);
    console.log(
      `| ${name} | ${MARKS.map((mark) => curve[mark - 1]?.toFixed(1)).join(' | ')} | ${ratio.toFixed(2)} |`,
    );
  }
  console.log();
  if (values.charts && chart) writeFileSync(join(values.charts, chart), drawCurves(means));
}
