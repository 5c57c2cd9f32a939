/**
 * Compares discovery with other crawlers, and with itself less each part, on seeded webs.
 *
 *   node scripts/discovery/benchmark.ts DATA [--seeds 1,2] [--scale N] [--charts FOLDER] [--baselines-only]
 *     [--no-habits]
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { drawCurves } from './curves.ts';
import { readMaterial, TOPICS } from './material.ts';
import { ABLATIONS, BASELINES, harvestCurve } from './strategies.ts';
import { Web } from './web.ts';

const BUDGET = 1000;
const MARKS = [100, 250, 500, BUDGET];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: 'string', default: '1' },
    scale: { type: 'string', default: '1' },
    charts: { type: 'string' },
    'baselines-only': { type: 'boolean' },
    'no-habits': { type: 'boolean' },
  },
});
if (!positionals[0]) throw new Error('Give the folder that holds wcxb and formasaurus');
const material = readMaterial(positionals[0]);
const strategies = { ...BASELINES, ...(!values['baselines-only'] && ABLATIONS) };
const runs = new Map(Object.keys(strategies).map((name): [string, number[][]] => [name, []]));
for (const seed of values.seeds.split(',').map(Number)) {
  for (const topic of TOPICS.keys()) {
    const web = new Web(material, seed, { scale: Number(values.scale), hasHabits: !values['no-habits'] });
    for (const [name, strategy] of Object.entries(strategies)) {
      runs.get(name)?.push(harvestCurve(web, topic, await strategy(web, topic, BUDGET), BUDGET));
    }
    const found = Array.from(runs.values(), (curves) => curves.at(-1)?.at(-1));
    console.error(
      `Web ${seed} (${web.sites.length} sites), ${TOPICS[topic]?.words}: ${found.join(' ')} of ${web.allRelevantForms(topic)} forms`,
    );
  }
}

const means = Array.from(runs, ([name, curves]): [string, number[]] => [
  name,
  Array.from(
    { length: BUDGET },
    (_, at) => curves.reduce((sum, curve) => sum + (curve[at] ?? 0), 0) / curves.length,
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
if (values.charts) {
  writeFileSync(
    join(values.charts, 'discovery-baselines.svg'),
    drawCurves(means.filter(([name]) => name in BASELINES)),
  );
  const parts = means.filter(([name], index) => index === 0 || name in ABLATIONS);
  writeFileSync(join(values.charts, 'discovery-parts.svg'), drawCurves(parts));
}
