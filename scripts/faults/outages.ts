/** usage: outages.ts [NAME_PATTERN]. Crawls servers that fail in real time, side by side, and checks each crawl's pages. */
import assert from 'node:assert';
import { once } from 'node:events';
import { mkdtempDisposableSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type RunningCrawl, startCrawl } from '../../harness/commands.ts';
import { describeCompleteness } from '../../shared/schema/completeness.ts';
import { readManifest } from '../../shared/schema/manifest.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';

/** Page numbers or URLs to link to, or a way to answer. `/` is page 0. */
type Answer = (number | string)[] | ((response: ServerResponse) => void);

interface Case {
  pages: number;
  flags?: string[];
  /** Gives the seed. */
  serve(): Promise<string>;
  meanwhile?(crawl: RunningCrawl): Promise<void>;
}

const range = (from: number, count: number): number[] => Array.from({ length: count }, (_, at) => from + at);
const hangUp: Answer = (response) => response.destroy();
const beingAnalysed = Promise.withResolvers<void>();

const CASES: Record<string, Case> = {
  '502 for 20 s': {
    pages: 30,
    serve(): Promise<string> {
      const isDown = outage(20);
      return serve((page) =>
        isDown(page === 6) ? (response) => response.writeHead(502).end() : page < 29 ? [page + 1] : [],
      );
    },
  },
  'no network for 20 s at first contact': {
    pages: 21,
    flags: ['--scope', 'any'],
    async serve(): Promise<string> {
      const isDown = outage(20);
      const others = await Promise.all(range(0, 20).map(() => serve(() => (isDown(true) ? hangUp : []))));
      return serve(() => others);
    },
  },
  'down for 40 s at --delay 0': {
    pages: 150,
    flags: ['--delay', '0'],
    serve(): Promise<string> {
      const isDown = outage(40);
      return serve((page) =>
        isDown(page === 26) ? hangUp : range(page * 5 + 1, 5).filter((child) => child < 150),
      );
    },
  },
  '12 links that time out': {
    pages: 21,
    serve: () =>
      serve((page) => (page >= 1 && page <= 12 ? () => undefined : page === 0 ? range(1, 32) : [])),
  },
  'suspended for 65 s': {
    pages: 2,
    flags: ['--delay', '0'],
    serve: () =>
      serve((page) => {
        if (page !== 1) return [1];
        const long = range(0, 60_000).map(
          (line) => `<p>Line ${line} of a page that takes a while to read.</p>`,
        );
        return (response) =>
          response.writeHead(200, { 'content-type': 'text/html' }).end(long.join(''), beingAnalysed.resolve);
      }),
    async meanwhile({ child }): Promise<void> {
      await beingAnalysed.promise;
      await setTimeout(500);
      child.kill('SIGSTOP');
      await setTimeout(65_000);
      child.kill('SIGCONT');
    },
  },
};

/** Says whether the outage is on. It begins at the first call with `begins`. */
function outage(seconds: number): (begins: boolean) => boolean {
  let until: number | undefined;
  return (begins) => {
    if (begins) until ??= Date.now() + seconds * 1000;
    return Date.now() < (until ?? 0);
  };
}

async function serve(answerFor: (page: number) => Answer): Promise<string> {
  const server = createServer(({ url = '' }, response) => {
    const page = Number(url.slice(1));
    const answer = answerFor(page);
    if (typeof answer === 'function') return answer(response);
    if (Number.isNaN(page)) return void response.writeHead(404).end();
    const word = `${port} ${page}`.replace(/\d/g, (digit) => 'abcdefghij'.charAt(Number(digit)));
    const links = answer.map((link) => `<a href="${link}">${link}</a>`).join(' ');
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end(`<title>${word}</title><p>All about ${word}.<p>${links}`);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;
  return `http://127.0.0.1:${port}/`;
}

using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-outages-'));
const wanted = Object.entries(CASES).filter(([name]) => new RegExp(process.argv[2] ?? '').test(name));
const results = await Promise.all(
  wanted.map(async ([name, { pages, flags = [], serve, meanwhile }], index) => {
    const out = join(scratch.path, String(index));
    const crawl = startCrawl([await serve(), '--out', out, '--render', 'never', '--workers', '1', ...flags]);
    const [{ code, stderr }] = await Promise.all([crawl.ended, meanwhile?.(crawl)]);
    assert.equal(code, 0, stderr);
    const { counts, completeness } = await readManifest(new FileObjects(out));
    console.log(
      `${name}: ${counts.documents} of ${pages} pages. ${completeness && describeCompleteness(completeness).join(' ')}`,
    );
    return counts.documents === pages;
  }),
);
if (results.includes(false)) process.exitCode = 1;
