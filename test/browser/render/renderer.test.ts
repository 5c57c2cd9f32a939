import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { Chromium } from '../../../shared/browser/launch/chromium.ts';
import { ChromiumRenderer } from '../../../shared/browser/render/chromium-renderer.ts';
import { decodePayload, encodePayload } from '../../../shared/hosts/aws/render-calls.ts';
import { tempFolder } from '../../support/folders.ts';
import { SITE, sharedRenderer } from '../../support/layouts.ts';
import { servePages } from '../../support/servers.ts';

const renderer = sharedRenderer();
const request = (html, stylesheets = {}) => ({ url: `${SITE}/`, html, stylesheets });
const boxOf = ({ boxes }, name) => boxes.boxes.find((box) => box.name === name);
const isShipped = process.platform === 'linux' && process.arch === 'x64' && !process.env.SITEFOLD_CHROME;
afterAll(() => vi.unstubAllEnvs());

test('a page is laid out with its stored stylesheets and their imports', async () => {
  const result = await renderer.render(
    request('<link rel=stylesheet href="a b.css"><p>Hello', {
      [`${SITE}/a%20b.css`]: '@import "c.css"; p{width:100px}',
      [`${SITE}/c.css`]: 'body,p{margin:0;height:50px}',
    }),
  );
  expect(boxOf(result, 'p').rect).toEqual({ x: 0, y: 0, width: 100, height: 50 });
});

test('layout runs no script, follows no refresh and asks the server for nothing', async () => {
  const { origin, requests } = await servePages({});
  const html = `<meta http-equiv=refresh content="0;url=/next"><link rel=stylesheet href=/a.css><link rel=prefetch href=/b>
    <img src=/c.png><iframe src=/d></iframe><object data=/e></object><video src=/f></video><script src=/g.js></script>
    <script>document.write('<h1>Written</h1>')</script><noscript><h2>Instead</h2></noscript>`;
  const result = await renderer.render({ url: `${origin}/`, html, stylesheets: {} });
  expect([boxOf(result, 'h1'), boxOf(result, 'h2').rect.height > 0]).toEqual([undefined, true]);
  expect(requests).toEqual([]);
});

test.runIf(isShipped).each([
  ['日本語のひらがな', 160],
  ['简体中文字体测试', 160],
  ['한국어글꼴시험용', 147],
])('%s has its true width', async (text, width) => {
  const result = await renderer.render(request(`<span style="font-size:20px">${text}</span>`));
  expect(boxOf(result, 'span').rect.width).toBe(width);
});

test.runIf(isShipped).each(['مرحبا', 'שלום', 'ภาษา', 'हिन्दी', 'বাংলা', 'தமிழ்'])('%s is drawn', async (word) => {
  const corner = { x: 0, y: 0, width: 100, height: 40 };
  const picture = (text) => renderer.screenshot(request(text), corner);
  // Letters that no font has are blank, or all the same box.
  const [first, second] = word.match(/\p{L}/gu);
  expect(await picture(first)).not.toEqual(await picture(second));
});

test('a screenshot is a PNG as wide as the layout and as long as the page', async () => {
  const png = Buffer.from(await renderer.screenshot(request('<body style="margin:0;height:2000px">')));
  expect([png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([
    'PNG',
    1280,
    2000,
  ]);
});

test('pages rendered at once each get their own boxes', async () => {
  const results = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => renderer.render(request('x'.repeat(n)))));
  expect(results.map((result) => boxOf(result, '#text').characters)).toEqual([1, 2, 3, 4, 5, 6]);
});

test('a browser that cannot start is a failure with its reason', async () => {
  vi.stubEnv('SITEFOLD_CHROME', join(tempFolder(), 'missing'));
  onTestFinished(() => vi.unstubAllEnvs());
  const broken = new ChromiumRenderer();
  expect(await broken.render(request('x'))).toEqual({
    kind: 'failed',
    reason: expect.stringContaining('did not start'),
  });
  await broken.close();
});

const pidOf = (chromium) =>
  chromium.withBrowser(
    10_000,
    async (browser) => browser.process().pid,
    async () => {},
  );

test('a browser that hangs fails one page and is replaced', async () => {
  const chromium = new Chromium();
  const impatient = new ChromiumRenderer({ chromium, renderMs: 200 });
  onTestFinished(() => impatient.close());
  const hung = await pidOf(chromium);
  process.kill(hung, 'SIGSTOP');
  expect(await impatient.render(request('x'))).toEqual({
    kind: 'failed',
    reason: 'the page took over 0.2 s',
  });
  expect((await new ChromiumRenderer({ chromium }).render(request('x'))).kind).toBe('boxes');
  expect(() => process.kill(hung, 0)).toThrow('ESRCH');
});

/** The live processes that were started with a folder as, or under, their temporary folder. */
function processesUsing(folder) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'latin1').includes(folder);
    } catch {
      return false;
    }
  });
}

function ownBrowser(folder) {
  const read = (pid, name) => readFileSync(`/proc/${pid}/${name}`, 'latin1');
  const isOwn = (pid) => {
    try {
      return (
        read(pid, 'status').includes(`\nPPid:\t${process.pid}\n`) &&
        read(pid, 'cmdline').includes('--user-data-dir')
      );
    } catch {
      return false;
    }
  };
  return processesUsing(folder).map(Number).find(isOwn);
}

const leftovers = (folder) => readdirSync(folder).filter((name) => !name.startsWith('sitefold-chromium-'));

function startRenderer(folder) {
  const source = `
    import { ChromiumRenderer } from '${new URL('../../../shared/browser/render/chromium-renderer.ts', import.meta.url)}';
    console.log((await new ChromiumRenderer().render(${JSON.stringify(request('x'))})).kind);`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', source], {
    env: { ...process.env, TMPDIR: folder },
    cwd: folder,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => child.kill('SIGKILL'));
  return { child, answer: once(child.stdout, 'data').then((data) => String(data).trim()) };
}

test.runIf(isShipped)(
  'nothing leaks: not from a killed unpacking, a killed parent, or 50 calls of the render handler with crashes',
  async () => {
    const folder = tempFolder();
    const expectBaseline = () =>
      expect.poll(() => [...leftovers(folder), ...processesUsing(folder)], { timeout: 30_000 }).toEqual([]);

    const unpacking = startRenderer(folder);
    await expect
      .poll(() => readdirSync(folder, { recursive: true }).length, { timeout: 60_000, interval: 10 })
      .toBeGreaterThan(2);
    unpacking.child.kill('SIGKILL');
    await expectBaseline();
    expect(readdirSync(folder)).toEqual([]);

    const rivals = [startRenderer(folder), startRenderer(folder)];
    expect(await Promise.all(rivals.map(({ answer }) => answer))).toEqual(['boxes', 'boxes']);
    expect(processesUsing(folder).length).toBeGreaterThan(1);
    for (const { child } of rivals) child.kill('SIGKILL');
    await expectBaseline();
    const unpacked = readdirSync(folder, { recursive: true }).sort();

    vi.stubEnv('TMPDIR', folder);
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('SITEFOLD_STACK', 'test');
    const { handler } = await import('../../../functions/render.ts');
    const render = async (html) =>
      decodePayload((await handler({ method: 'render', request: encodePayload(request(html)) })).result).kind;
    const crash = () => process.kill(ownBrowser(folder), 'SIGABRT');
    onTestFinished(() => ownBrowser(folder) && crash());
    const pids = new Set();
    for (let call = 1; call <= 50; call++) {
      const result = render(`<p>${call}`);
      if (call % 10 === 0) crash();
      expect(await result).toBe('boxes');
      pids.add(ownBrowser(folder));
    }
    expect(pids.size).toBeGreaterThanOrEqual(5);
    // The handler keeps one browser for its next call, and has no other way to end it.
    crash();
    await expectBaseline();
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(unpacked);
  },
  240_000,
);
