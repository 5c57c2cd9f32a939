/** `npm run test:package`: installs the package as users do, in empty folders, and uses it there. */
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempDisposableSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import manifest from '../package.json' with { type: 'json' };
import { serveExampleSites } from './example-sites.ts';

const ROOT = join(import.meta.dirname, '..');
const BIN = 'node_modules/.bin/sitefold';
using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-package-'));
using sites = await serveExampleSites();
const seed = sites.seeds.find((url) => url.includes('koyomi')) as string;

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(command, args, { cwd, maxBuffer: 1 << 26 });
  return stdout;
}

async function install(name: string, source: string): Promise<string> {
  console.error(`Installing from ${name} ...`);
  const folder = join(scratch.path, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  await run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source);
  assert(!existsSync(join(folder, 'node_modules/aws-cdk-lib')), 'A crawl must need no CDK.');
  return folder;
}

async function checkCommand(folder: string): Promise<void> {
  const sitefold = (...args: string[]): Promise<string> => run(folder, BIN, ...args);
  await sitefold('crawl', seed, '--out', 'corpus', '--network', 'loopback', '--delay', '0');
  const sql = `SELECT count(*) FILTER (layout = 'rendered') AS rendered, count(*) FILTER (list_contains(tokens, 'ます')) AS tokenized
    FROM documents JOIN tokenized USING (doc_id)`;
  const { rendered, tokenized } = JSON.parse(await sitefold('sql', 'corpus', sql, '--format', 'jsonl'));
  assert(
    rendered > 0 && tokenized > 0,
    `${rendered} pages were rendered, and ${tokenized} have Japanese tokens.`,
  );
}

async function checkOldNode(folder: string): Promise<void> {
  writeFileSync(
    join(folder, 'old.cjs'),
    "Object.defineProperty(process.versions, 'node', { value: '20.0.0' });",
  );
  await assert.rejects(run(folder, process.execPath, '--require', './old.cjs', BIN), {
    code: 1,
    stderr: 'sitefold needs Node 24 or later, and this is Node 20.0.0.\n',
  });
}

async function checkViewer(folder: string): Promise<void> {
  using viewer = spawn(BIN, ['serve', 'corpus', '--port', '0'], {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const { value: url } = await createInterface(viewer.stdout)[Symbol.asyncIterator]().next();
  assert(url, 'The viewer printed no address.');
  const get = async (path: string): Promise<string> => {
    const response = await fetch(new URL(path, url));
    assert.equal(response.status, 200, path);
    return response.text();
  };
  const id = /href="\/documents\/(\w+)/.exec(await get('/documents'))?.[1];
  for (const path of ['/', '/templates', '/discovery?in=pages&q=a', `/_/areas/${id}`, `/_/pictures/${id}`])
    await get(path);
}

async function checkLibrary(folder: string): Promise<void> {
  writeFileSync(
    join(folder, 'program.ts'),
    `import { build, extract, openCollection } from 'sitefold';
    const { manifest } = await build('corpus', { out: 'rebuilt', render: 'never' });
    await using collection = await openCollection('rebuilt');
    const [row] = await collection.rows<{ pages: number }>('SELECT count(*) AS pages FROM documents');
    const page = await extract(${JSON.stringify(seed)}, { delay: 0, render: 'never' });
    // @ts-expect-error: the types are real, and not \`any\`.
    page.nothing;
    console.log(row?.pages === manifest.counts.documents, page.language);`,
  );
  writeFileSync(
    join(folder, 'titles.ts'),
    `import { S, from, wget } from 'sitefold/query';
    export default from([{}]).fetch(wget(${JSON.stringify(seed)})).select({ language: S('html').attr('lang') });`,
  );
  assert.equal(await run(folder, process.execPath, 'program.ts'), 'true ja\n');
  const rows = await run(folder, BIN, 'query', 'titles.ts', '--format', 'jsonl', '--delay', '0');
  assert.deepEqual(JSON.parse(rows), { language: 'ja' });
}

/** Node strips no types under node_modules, so the examples must run from there as they are. */
async function checkExamples(folder: string): Promise<void> {
  const examples = join(folder, 'node_modules/sitefold/examples/queries');
  using shop = spawn(process.execPath, [join(examples, 'shop-server.js'), '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const { value: line } = await createInterface(shop.stdout)[Symbol.asyncIterator]().next();
  assert(line, 'The example shop printed no address.');
  const env = { ...process.env, SHOP: line.split(' ').at(-1) };
  for (const name of readdirSync(examples).filter((each) => each.endsWith('.ts'))) {
    const args = ['query', join(examples, name), '--delay', '0', '--format', 'jsonl'];
    const { stdout } = await promisify(execFile)(BIN, args, { cwd: folder, env });
    assert(stdout.trim().includes('\n'), `The example ${name} gave fewer than two rows.`);
  }
}

async function checkConstructAndTypes(folder: string): Promise<void> {
  const versions: Record<string, string> = manifest.devDependencies;
  const packages = ['aws-cdk-lib', 'constructs', '@types/node'].map((name) => `${name}@${versions[name]}`);
  await run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);
  writeFileSync(
    join(folder, 'stack.ts'),
    `import { App, Stack } from 'aws-cdk-lib';
    import { Sitefold } from 'sitefold/cdk';
    const app = new App({ outdir: 'cdk.out' });
    const { functions } = new Sitefold(new Stack(app, 'Mine'), 'Sitefold', { concurrency: 2 });
    app.synth();
    console.log(Object.keys(functions).length);`,
  );
  assert.equal(await run(folder, process.execPath, 'stack.ts'), '6\n');
  const manual = readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
  writeFileSync(join(folder, 'manual.ts'), /^```ts\n([\s\S]*?)^```/m.exec(manual)?.[1] as string);
  const options = '--noEmit --strict --skipLibCheck --target esnext --module nodenext --types node'.split(
    ' ',
  );
  await run(
    folder,
    join(ROOT, 'node_modules/.bin/tsc'),
    ...options,
    'program.ts',
    'titles.ts',
    'stack.ts',
    'manual.ts',
  );
}

// What an earlier build left could stand in for a file that this one lacks.
rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
await run(ROOT, 'npm', 'pack', '--pack-destination', scratch.path);
const packed = await install('tarball', join(scratch.path, `sitefold-${manifest.version}.tgz`));
await checkCommand(packed);
await checkOldNode(packed);
await checkViewer(packed);
await checkLibrary(packed);
await checkExamples(packed);
await checkConstructAndTypes(packed);
await checkCommand(await install('git', `git+${pathToFileURL(ROOT)}`));
console.log('The package works when installed from a tarball and from git.');
