import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError } from '../../errors.ts';
import { type Job, readJob } from '../../inputs/job.ts';
import { refuseLargeFile } from '../../inputs/seed-limits.ts';

const FILE_NAME = /^[^:]*\.(txt|[ct]sv|jsonl?|ndjson|ya?ml|list|lst|xlsx?)$|^[./~]/i;

/** Joins URLs, host names, seed files and job files into one job. Of two files' settings, the later holds. */
export function gatherJob(sources: readonly string[]): Job {
  const jobs = sources.map(readSource);
  const credentials = Object.assign({}, ...jobs.map(({ secrets }) => secrets.credentials));
  return {
    seeds: [...new Set(jobs.flatMap(({ seeds }) => seeds))],
    settings: Object.assign({}, ...jobs.map(({ settings }) => settings)),
    secrets: { proxy: jobs.findLast(({ secrets }) => secrets.proxy)?.secrets.proxy, credentials },
    since: jobs.findLast(({ since }) => since)?.since,
    problems: jobs.flatMap(({ problems }) => problems),
  };
}

function readSource(source: string): Job {
  const file = /^https?:\/\//i.test(source) ? undefined : statSync(source, { throwIfNoEntry: false });
  if (file && !file.isDirectory()) {
    refuseLargeFile(source, file.size);
    const job = readJob(source, readFileSync(source));
    // A folder is named relative to the file; a stack's crawl, by its ID.
    const earlier = job.since && resolve(dirname(source), job.since);
    return earlier && statSync(earlier, { throwIfNoEntry: false }) ? { ...job, since: earlier } : job;
  }
  // `example.org/list.txt` is a URL, and `lists/seeds.txt` a file that is not there.
  if (FILE_NAME.test(source) && !/^[\w-]+(\.[\w-]+)+\//.test(source)) {
    throw new InputError(`There is no seed file ${source}.`);
  }
  const job = readJob('seed.json', Buffer.from(JSON.stringify({ seeds: [source] })));
  return { ...job, problems: job.problems.map((problem) => problem.replace(/^seed\.json: [^:]*: /, '')) };
}
