/**
 * `npm run test:docs`: runs the `sitefold` lines of each page's `sh` blocks, in a folder of the page's own.
 * There `corpus` and `out/example` are a crawl of the example sites, and a block marked `title=NAME` is that file.
 * It also checks the links between pages. Name pages as arguments to check only those.
 */
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  mkdtempDisposableSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pMap from 'p-map';
import { createProgram } from '../cli/program.ts';
import { crawl } from '../index.ts';
import { messageOf } from '../shared/errors.ts';
import { serveExampleSites } from './example-sites.ts';

const ROOT = join(import.meta.dirname, '..');
using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-docs-'));
using sites = await serveExampleSites();
using shop = spawn(process.execPath, [join(ROOT, 'examples/shop/server.js'), '0'], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
const shopHost = String(await once(shop.stdout, 'data'))
  .trim()
  .split('//')[1] as string;
const corpus = join(scratch.path, 'corpus');
await crawl(sites.seeds, { out: corpus, network: 'loopback', delay: 0 });
const { commands } = await createProgram();

function onLoopback(text: string): string {
  return text
    .replaceAll('127.0.0.1:8081', shopHost)
    .replaceAll(
      /https:\/\/(example\.org|[\w-]+\.example)\/?/g,
      sites.seeds.find((seed) => seed.includes('tides')) as string,
    );
}

/** A line that needs an AWS account, or never returns, is only checked against the command's flags. */
async function runLine(line: string, cwd: string): Promise<void> {
  const command = commands.find((known) => known.name() === line.split(' ')[1]);
  assert(command, `No such command: ${line}`);
  const flags = command.options.map(({ long }) => long);
  for (const [flag] of line.replace(/"[^"]*"|#.*/g, '').matchAll(/(?<= )--[a-z-]+/g)) {
    assert(flags.includes(flag) || flag === '--help', `No flag ${flag}: ${line}`);
  }
  if (line.includes('--stack') || command.name() === 'serve') return;
  const fetches = flags.includes('--network') && command.name() !== 'build';
  const script = `sitefold() { "$SITEFOLD" "$@" ${fetches ? '--network loopback --delay 0' : ''}; }; ${onLoopback(line)}`;
  const env = {
    ...process.env,
    SITEFOLD: join(ROOT, 'scripts/sitefold'),
    HOME: cwd,
    XDG_DATA_HOME: cwd,
    XDG_CONFIG_HOME: cwd,
    XDG_CACHE_HOME: cwd,
  };
  await promisify(execFile)('bash', ['-o', 'pipefail', '-c', script], { cwd, env, maxBuffer: 1 << 26 });
}

/** As GitHub makes them. */
function anchorsOf(markdown: string): string[] {
  return (markdown.match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function brokenLinks(page: string): string[] {
  const prose = readFileSync(join(ROOT, page), 'utf8').replace(/^```[\s\S]*?^```|`[^`\n]*`/gm, '');
  return (prose.match(/(?<=\]\()(?!https?:)[^)]+/g) ?? []).flatMap((link) => {
    const [file, anchor] = link.split('#');
    const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
    const exists = existsSync(path) && (!anchor || anchorsOf(readFileSync(path, 'utf8')).includes(anchor));
    return exists ? [] : `${page} links to ${link}, which is missing.`;
  });
}

/** Gives what failed. Each line may need those before it, so the first failure ends the page. */
async function runPage(page: string): Promise<string[]> {
  const text = readFileSync(join(ROOT, page), 'utf8');
  const folder = join(scratch.path, page);
  const blocks = [...text.matchAll(/^```(.*)\n([\s\S]*?)^```/gm)].map(([, info = '', body = '']) => ({
    info,
    body,
  }));
  const lines = blocks.flatMap(({ info, body }) =>
    info === 'sh'
      ? (body
          .replaceAll('\\\n', '')
          .replace(/^npm start -- /gm, 'sitefold ')
          .match(/^sitefold .*/gm) ?? [])
      : [],
  );
  if (lines.length === 0) return [];
  mkdirSync(folder, { recursive: true });
  cpSync(join(ROOT, 'examples'), join(folder, 'examples'), { recursive: true });
  if (!lines.some((line) => /--out corpus( |$)/.test(line)))
    cpSync(corpus, join(folder, 'corpus'), { recursive: true });
  if (text.includes('out/example')) cpSync(corpus, join(folder, 'out/example'), { recursive: true });
  for (const { info, body } of blocks) {
    const name = /title=(\S+)/.exec(info)?.[1];
    if (name) writeFileSync(join(folder, name), onLoopback(body));
  }
  for (const line of lines) {
    try {
      await runLine(line, folder);
    } catch (error) {
      return [`${page}: ${line}\n${(error as { stderr?: string }).stderr ?? messageOf(error)}`];
    }
  }
  console.error(`${page}: ${lines.length} checked`);
  return [];
}

const named = process.argv.slice(2);
const pages = named.length > 0 ? named : globSync(['README.md', 'docs/**/*.md'], { cwd: ROOT });
const problems = [...pages.flatMap(brokenLinks), ...(await pMap(pages, runPage, { concurrency: 2 })).flat()];
console.log(problems.join('\n') || "The docs' commands and links work.");
process.exitCode = problems.length > 0 ? 1 : 0;
