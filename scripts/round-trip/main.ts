/** Sends known Markdown through site generators, crawls what they make, and scores the Markdown that comes back. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { Command, Option } from 'commander';
import { serveFolder } from '../../harness/folder-server.ts';
import { ARTICLES } from './articles.ts';
import { GENERATORS, type Generator } from './generators.ts';
import { FEATURES, scoreMarkdown } from './score.ts';

interface Flags {
  generators: string[];
  nodeModules?: string;
  sitefold: string;
}

const run = promisify(execFile);
const ONE_PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==',
  'base64',
);

async function generate(
  { files, pictures, commands }: Generator,
  folder: string,
  nodeModules?: string,
): Promise<void> {
  const images = ARTICLES.map(
    ({ name }) => [`${pictures}${name}.png`, Buffer.concat([ONE_PIXEL, Buffer.from(name)])] as const,
  );
  await rm(folder, { recursive: true, force: true });
  for (const [path, content] of [...Object.entries(files), ...images]) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  if (nodeModules && commands[0]?.[0]?.startsWith('node_modules'))
    await symlink(resolve(nodeModules), join(folder, 'node_modules'));
  for (const [command = '', ...args] of commands) await run(command, args, { cwd: folder });
}

/** The Markdown of each page, by its URL. */
async function crawl(
  site: string,
  collection: string,
  sitefold: string,
): Promise<{ url: string; markdown: string }[]> {
  using server = await serveFolder(site);
  await rm(collection, { recursive: true, force: true });
  await run(sitefold, [
    'crawl',
    `http://127.0.0.1:${server.port}/`,
    '--out',
    collection,
    '--network',
    'loopback',
    '--delay',
    '0',
  ]);
  const query = 'SELECT url, markdown FROM documents JOIN cooked USING (doc_id)';
  const { stdout } = await run(sitefold, ['sql', collection, query, '--format', 'jsonl']);
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

async function scoreGenerator(
  name: string,
  work: string,
  { nodeModules, sitefold }: Flags,
): Promise<number[]> {
  const site = join(work, name, 'out');
  if (!existsSync(join(site, 'index.html')))
    await generate(GENERATORS[name] as Generator, join(work, name), nodeModules);
  const pages = await crawl(site, join(work, `${name}-collection`), sitefold);
  const scores = ARTICLES.map(({ name: page, title, body }) => {
    const crawled = pages.find(({ url }) => new RegExp(`/${page}(?:\\.html|/)$`).test(url));
    return scoreMarkdown(`# ${title}\n\n${body}`, crawled?.markdown ?? '');
  });
  return FEATURES.map((feature) => mean(scores.map((score) => score[feature])));
}

function printRow(name: string, scores: number[]): void {
  console.log(`| ${name} | ${[...scores, mean(scores)].map((score) => score.toFixed(3)).join(' | ')} |`);
}

const names = Object.keys(GENERATORS);

await new Command('round-trip')
  .description('Score the Markdown of pages that site generators made from known Markdown')
  .argument('<folder>', 'for the sites and their collections; sites that are already there are used again')
  .addOption(new Option('--generators <names...>', 'the generators to run').choices(names).default(names))
  .option(
    '--node-modules <folder>',
    'where vitepress, markdown-it-footnote and markdown-it-mathjax3 are installed',
  )
  .option('--sitefold <command>', 'the Sitefold to score', join(import.meta.dirname, '../sitefold'))
  .action(async (folder: string, flags: Flags) => {
    console.log(`| Generator | ${FEATURES.join(' | ')} | mean |\n|${' --- |'.repeat(FEATURES.length + 2)}`);
    const rows: number[][] = [];
    for (const name of flags.generators) {
      const scores = await scoreGenerator(name, resolve(folder), flags);
      printRow(name, scores);
      rows.push(scores);
    }
    printRow(
      'All',
      FEATURES.map((_, column) => mean(rows.map((row) => row[column] as number))),
    );
  })
  .parseAsync();
