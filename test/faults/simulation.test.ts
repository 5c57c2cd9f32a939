import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { check } from '../../harness/simulation/run.ts';
import { scenarioOf, UNDISTURBED } from '../../harness/simulation/scenario.ts';
import { BUSY_PAGE, POISON } from '../../harness/simulation/small-web.ts';

const documentsOf = ({ output }) =>
  output.filter((line) => line.startsWith('document')).map((line) => line.split(' ')[1]);

test('the undisturbed run collects what shortcuts, redirects, sitemaps and scripts lead to, with one request each', async () => {
  const run = await check({ ...UNDISTURBED, lanes: 3 });
  const urls = run.world.requests.map(({ url }) => url);

  expect(run.problems).toEqual([]);
  expect(documentsOf(run)).toHaveLength(22);
  expect(run.output.filter((line) => /^disorder|\[false/.test(line))).toEqual([]);
  expect(run.output).toEqual(
    expect.arrayContaining([
      'fetch http://a.test/4 ok 200',
      'fetch http://a.test/5 too_deep',
      'fetch http://a.test/out out_of_scope 301 redirects to http://outside.test/',
      'fetch http://www.c.test/ ok 200',
      'fetch http://lone.test/app1 ok 200 kept as it came, since its scripts failed: a crash',
      expect.stringMatching(/^document \S+\/app3 .*about scripts.*"cached"/),
    ]),
  );
  expect(urls.filter((url, index) => urls.indexOf(url) < index)).toEqual([BUSY_PAGE]);
});

test('a page that kills every worker is set aside, and costs only what lies behind it', async () => {
  const [sound, poisoned] = [
    await check(UNDISTURBED),
    await check({ ...UNDISTURBED, lanes: 2, poison: true }),
  ];

  expect(poisoned.problems).toEqual([]);
  expect(poisoned.output).toContain(`fetch ${POISON} set_aside  the worker died twice on this page alone`);
  expect(documentsOf(sound).filter((url) => !documentsOf(poisoned).includes(url))).toEqual([
    'http://c.test/behind',
    POISON,
  ]);
});

test('crashes, ambiguous writes, stale workers and unreliable messages change nothing and hurry no host', async () => {
  let faults = 0;
  for (let seed = 1; seed <= 30; seed++) {
    const { problems, world } = await check(scenarioOf(seed));
    expect(problems, `seed ${seed}`).toEqual([]);
    faults += world.calls.faults;
  }
  expect(faults).toBeGreaterThan(200);
});

test('the real publisher ends as the undisturbed one after freezes and other faults', async () => {
  const { problems, world } = await check(scenarioOf(2000));

  expect(problems).toEqual([]);
  expect(world.calls.faults).toBeGreaterThan(5);
});

test('the simulation fails once the epoch check is taken out', () => {
  const script = new URL('../../scripts/faults/simulate.ts', import.meta.url).pathname;
  const flags = ['--without-epoch-check', '--stop-at-failure', '--seeds', '199'];
  const { status, stdout } = spawnSync(process.execPath, [script, ...flags], { encoding: 'utf8' });

  expect(stdout).toMatch(/^seed \d+: /);
  expect(status).toBe(1);
});
