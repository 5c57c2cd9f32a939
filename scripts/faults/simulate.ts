/** usage: simulate.ts [--seeds N] [--first SEED] [--every-write] [--without-epoch-check] [--stop-at-failure] */
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { parseArgs } from 'node:util';
import { FAULTS, type Scenario, scenarioOf, UNDISTURBED } from '../../harness/simulation/scenario.ts';

const { values: flags } = parseArgs({
  options: {
    seeds: { type: 'string', default: '10000' },
    first: { type: 'string', default: '1' },
    'every-write': { type: 'boolean' },
    'stop-at-failure': { type: 'boolean' },
    'without-epoch-check': { type: 'boolean' },
  },
});

if (flags['without-epoch-check']) {
  registerHooks({
    load(url, context, next) {
      if (!url.endsWith('/shared/storage/lease.ts')) return next(url, context);
      const source = readFileSync(new URL(url), 'utf8');
      const changed = source.replace(/if \(stored\.value\.epoch !== record\.epoch .*return false;/, '');
      assert.notEqual(changed, source, 'The epoch check was not found in lease.ts.');
      return { ...next(url, context), source: changed };
    },
  });
}
const { check } = await import('../../harness/simulation/run.ts');

async function* scenarios(): AsyncIterable<[string, Scenario]> {
  const [first, seeds] = [Number(flags.first), Number(flags.seeds)];
  if (!flags['every-write']) {
    for (let seed = first; seed < first + seeds; seed++) yield [`seed ${seed}`, scenarioOf(seed)];
    return;
  }
  const calm = { ...UNDISTURBED, lanes: 3 };
  const writes = (await check(calm)).world.calls.write;
  for (let write = 0; write < writes; write++) {
    for (const fault of FAULTS) {
      yield [`${fault} at write ${write}`, { ...calm, writeFaults: new Map([[write, fault]]) }];
    }
  }
}

const totals = { runs: 0, realPublishes: 0, faults: 0, failed: 0 };
for await (const [name, scenario] of scenarios()) {
  const { problems, world } = await check(scenario);
  totals.runs++;
  totals.realPublishes += Number(scenario.publisher === 'real');
  totals.faults += world.calls.faults;
  totals.failed += Number(problems.length > 0);
  if (problems.length > 0) console.log(`${name}: ${problems.join('; ').slice(0, 600)}`);
  if (problems.length > 0 && flags['stop-at-failure']) break;
  if (totals.runs % 500 === 0) console.error(`${totals.runs} runs`);
}
const { user, system } = process.cpuUsage();
console.log(JSON.stringify({ ...totals, cpuSeconds: Math.round((user + system) / 1e6) }));
process.exitCode = totals.failed > 0 ? 1 : 0;
