import { unescape as percentDecode } from 'node:querystring';
import { InputError } from '../errors.ts';
import type { SettingsInput } from '../schema/settings.ts';
import type { Secrets } from '../web/http/secrets.ts';
import { siteOf } from '../web/urls.ts';
import { userText } from '../web/user-text.ts';
import { type JobFile, readJobFile, readJsonLines } from './job-file.ts';
import {
  isJobName,
  MOST_LINES,
  MOST_LOGINS,
  MOST_SEED_CHARACTERS,
  refuseLargeFile,
  refuseLongText,
  tooMuch,
} from './seed-limits.ts';
import { readSeedTable } from './seed-table.ts';
import { parseSeed, type SeedEntry } from './seed-urls.ts';

export { parseSeed };

export interface Job {
  /** Normalized, without repeats, in the file's order. */
  seeds: string[];
  /** Only the keys that the file gives. */
  settings: Partial<SettingsInput>;
  secrets: Secrets;
  since?: string;
  /** The first lines that are no seed, with their numbers, and then how many more there are. */
  problems: string[];
}

type Logins = NonNullable<Secrets['credentials']>;

const MAX_QUOTED_LENGTH = 100;
const MOST_PROBLEMS = 100;

/** Reads a list of seeds, a table of them, or a JSON or YAML job. Bad seeds are problems; other faults throw. */
export function readJob(name: string, bytes: Uint8Array): Job {
  refuseLargeFile(name, bytes.length);
  const { entries, ...job } = readFile(name, userText(bytes), bytes.length);
  const { seeds, problems, logins } = readEntries(name, entries);
  if (Object.keys(logins).length > 0) job.secrets.credentials = { ...logins, ...job.secrets.credentials };
  return { ...job, seeds, problems };
}

function readFile(name: string, text: string, bytes: number): JobFile {
  if (text.includes('\0')) throw new InputError(`${name}: not a text file; save it as CSV or text, in UTF-8`);
  const isJsonLines = /\.(jsonl|ndjson)$/i.test(name);
  const looksLikeJob = (): boolean =>
    /^\s*(\{|\[\s*["{])/.test(text) || /^(seeds:\s+[-[]|proxy:\s|credentials:)/m.test(text);
  if (!isJsonLines && (isJobName(name) || looksLikeJob())) {
    refuseLargeFile(name, bytes, true);
    return readJobFile(name, text);
  }
  refuseLongText(name, text);
  if (isJsonLines) return readJsonLines(name, text);
  try {
    return { entries: readSeedTable(text, /\.[ct]sv$/i.test(name)), settings: {}, secrets: {} };
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error;
  }
}

function readEntries(
  name: string,
  entries: Iterable<SeedEntry>,
): Pick<Job, 'seeds' | 'problems'> & { logins: Logins } {
  const seeds = new Set<string>();
  const problems: string[] = [];
  const logins = new Map<string, Logins[string]>();
  let [count, bad, characters] = [0, 0, 0];
  for (const { place, text, fault } of entries) {
    if (++count > MOST_LINES) throw tooMuch(name, `more than ${MOST_LINES.toLocaleString('en')} seeds`);
    const seed = parseSeed(text);
    if (seed === undefined) {
      if (++bad <= MOST_PROBLEMS) problems.push(`${name}: ${place}: ${fault ?? describeBadSeed(text)}`);
      continue;
    }
    // A copy, because a URL that was joined from parts keeps them all in memory.
    seeds.add(Buffer.from(seed).toString());
    characters += seed.length;
    if (characters > MOST_SEED_CHARACTERS)
      throw tooMuch(name, `its URLs, written in full, take more than ${MOST_SEED_CHARACTERS >> 20} MiB`);
    const login = loginOf(text);
    if (login && logins.set(siteOf(seed), login).size > MOST_LOGINS)
      throw tooMuch(name, `passwords for more than ${MOST_LOGINS.toLocaleString('en')} sites`);
  }
  if (bad > MOST_PROBLEMS) problems.push(`${name}: ${bad - MOST_PROBLEMS} more that are no seed`);
  return { seeds: [...seeds], problems, logins: Object.fromEntries(logins) };
}

function loginOf(text: string): Logins[string] | undefined {
  const { username = '', password = '' } = (text.includes('@') && URL.parse(text)) || {};
  if (!username) return undefined;
  return { basic: { username: percentDecode(username), password: percentDecode(password) } };
}

function describeBadSeed(text: string): string {
  if (text === '') return 'no URL';
  // Whatever could be a password stays out of the message.
  const shown = text.replace(/^(\w*:\/\/)?[^:]*:.*@/s, '$1').slice(0, MAX_QUOTED_LENGTH);
  return `${JSON.stringify(shown)} is not an http or https URL or a host name`;
}
