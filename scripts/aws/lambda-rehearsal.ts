/**
 * Two crawls and a query on the bundled handlers under `aws-lambda-ric`, with a long freeze between the crawls.
 * `scripts/aws/test-lambda [--freeze SECONDS]` installs what it needs and runs it.
 */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempDisposableSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { downloadCollection } from '../../cli/stack/download.ts';
import { openStack, type Stack } from '../../cli/stack/stack.ts';
import { Deployment } from '../../harness/aws/deployment.ts';
import { urlOf } from '../../harness/aws/emulators.ts';
import { STACK_NAME, synthesize } from '../../harness/aws/template.ts';
import { click, from, S, visit } from '../../query.ts';
import { openCollection } from '../../shared/collection/reader.ts';
import { descendantsOf, launchSandbox, SANDBOX_UID } from './lambda-sandbox.ts';

const PAGES = 8;
/** For an idle function. The runtime client keeps a connection for each of libuv's 64 threads, and anything more leaks. */
const MOST_DESCRIPTORS = 160;

const { values } = parseArgs({
  options: {
    runtime: { type: 'string', default: '' },
    bwrap: { type: 'string', default: 'bwrap' },
    // Longer than any timer that a handler leaves behind, and than the time for which S3 keeps an idle connection.
    freeze: { type: 'string', default: '70' },
  },
});
using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-lambda-'));
await using site = createServer(({ url = '' }, response) => {
  const number = Number(url.slice(1));
  if (!(number < PAGES)) return void response.writeHead(404).end();
  response.setHeader('content-type', 'text/html; charset=utf-8').end(pageOf(number));
});
await once(site.listen(0, '127.0.0.1'), 'listening');

const aws = await Deployment.start(
  synthesize({ network: 'loopback' }, join(scratch.path, 'assembly')),
  (launch) => launchSandbox(values, launch),
);
try {
  await rehearse(await openStack(STACK_NAME));
} catch (error) {
  for (const { service, log } of Object.values(aws.functions))
    console.error(`-- ${service}\n${log.slice(-3000)}`);
  throw error;
} finally {
  await aws.close();
}

async function rehearse(stack: Stack): Promise<void> {
  step('a crawl from cold starts');
  await crawl(stack);

  step('the sandboxes');
  const before = checkSandboxes();

  step(`frozen for ${values.freeze} s, while the other end closes every connection`);
  aws.closeConnections();
  await setTimeout(Number(values.freeze) * 1000);

  step('a crawl and many scheduled ticks on the thawed functions');
  await crawl(stack);
  for (let ticks = 0; ticks < MOST_DESCRIPTORS; ticks++) await aws.tick();
  const after = checkSandboxes();
  assert.deepEqual(
    before.filter((pid) => !after.includes(pid)),
    [],
    'a runtime or a browser did not survive the freeze',
  );

  step('a query in the browser');
  const { plan } = from()
    .fetch([visit(`${urlOf(site)}/1`), click('button')])
    .select({ price: S('#price').text });
  const { rows } = await aws.during(stack.submitQuery({ plan, network: { delay: 0 } }));
  assert.deepEqual(await Array.fromAsync(rows), [{ price: '10' }]);

  for (const { service, invocations, coldStarts, log } of Object.values(aws.functions)) {
    assert.ok(invocations > 0, `${service} never ran`);
    assert.doesNotMatch(log, /"level":"(ERROR|WARN)"|\tERROR\t/, `${service} logged a fault`);
    console.log(`${service}: ${invocations} invocations, ${coldStarts} cold starts`);
  }
  step('passed');
}

/** Every page is laid out by Chromium, and one needs its script. */
async function crawl(stack: Stack): Promise<void> {
  const job = { seeds: [`${urlOf(site)}/0`], settings: { delay: 0, render: 'always' as const }, secrets: {} };
  const id = await aws.during(stack.submit(job));
  await aws.during(stack.follow(id, () => {}));
  const folder = join(scratch.path, id);
  await downloadCollection(stack.platform, id, folder, () => {});
  await using collection = await openCollection(folder);
  assert.deepEqual(
    await collection.rows(
      'SELECT layout, count(*) AS pages, count(*) FILTER (scripted) AS scripted FROM documents GROUP BY 1',
    ),
    [{ layout: 'rendered', pages: PAGES, scripted: 1 }],
  );
}

/** Checks, from outside, that the rehearsal is what it claims to be. Gives the processes of the runtimes and browsers. */
function checkSandboxes(): number[] {
  return Object.values(aws.functions).flatMap(({ service, instances }) =>
    [...instances].flatMap(({ process: sandbox }) => {
      // The first is bubblewrap's own process 1.
      const [, runtime = 0, ...children] = descendantsOf(sandbox.pid as number);
      const read = (file: string, pid = runtime): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
      const descriptors = readdirSync(`/proc/${runtime}/fd`).map((fd) =>
        readlinkSync(`/proc/${runtime}/fd/${fd}`),
      );
      assert.ok(descriptors.length < MOST_DESCRIPTORS, `${service} leaks descriptors`);
      assert.match(read('cmdline'), /aws-lambda-ric/);
      assert.match(
        read('status'),
        /^State:\tT.*^CapEff:\t0+$/ms,
        `${service} is not frozen, or has root's powers`,
      );
      assert.match(read('uid_map'), new RegExp(`^\\s*${SANDBOX_UID}\\s`));
      assert.match(read('limits'), /^Max open files\s+1024\s+1024\s/m);
      for (const folder of ['/var/task', '/dev'])
        assert.match(read('mounts'), new RegExp(` ${folder} \\S+ ro,`));
      assert.doesNotMatch(read('mounts'), / \/dev\/shm /);
      console.log(
        `${service}: frozen with ${descriptors.length} descriptors, ${openConnections(descriptors, read('net/tcp'))} connections`,
      );
      if (service !== 'render') return [runtime];
      const browser = children.find((pid) => read('comm', pid).startsWith('chrom'));
      assert.ok(browser, 'render has no live browser');
      assert.match(read('status', browser), /^State:\tT/m);
      return [runtime, browser];
    }),
  );
}

function openConnections(descriptors: string[], tcpTable: string): number {
  const inodes = tcpTable.split('\n').map((line) => line.trim().split(/\s+/)[9]);
  return inodes.filter((inode) => descriptors.includes(`socket:[${inode}]`)).length;
}

function pageOf(number: number): string {
  const text =
    `Page ${number} describes the harbour, the lantern and the meadow at some length. 今日は天気がよい。`.repeat(
      5,
    );
  if (number === PAGES - 1)
    return `<title>App</title><div id="root"></div><script>root.innerHTML = '<h1>App</h1><p>${text}'</script>`;
  return `<title>Page ${number}</title><nav><a href="/${number + 1}">Next</a></nav><main><h1>Page ${number}</h1><p>${text}</p>
    <button onclick="price.textContent = ${number * 10}">Show</button><p id="price"></p></main>`;
}

function step(name: string): void {
  console.error(`== ${name}`);
}
