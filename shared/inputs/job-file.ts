import { type Document, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../errors.ts';
import { type SettingsInput, settingsSchema, validate } from '../schema/settings.ts';
import { type Secrets, secretsSchema } from '../web/http/secrets.ts';
import { isLongYaml, linesOf, tooLongForYaml } from './seed-limits.ts';
import type { SeedEntry } from './seed-urls.ts';

export interface JobFile {
  entries: Iterable<SeedEntry>;
  settings: Partial<SettingsInput>;
  secrets: Secrets;
  since?: string;
}

const jobSchema = z.strictObject({
  seeds: z.array(z.unknown()).default([]),
  since: z.string().min(1).optional(),
  ...secretsSchema.shape,
  ...settingsSchema.shape,
});
const KEYS = new Map(Object.keys(jobSchema.shape).map((key) => [fold(key), key]));

/** Reads YAML, and so JSON too. A file that is only a list gives the seeds. */
export function readJobFile(name: string, text: string): JobFile {
  const tidied = tidy(text);
  const { value, seedLines } = isLongYaml(tidied) ? parseLongJson(name, tidied) : parseYaml(name, tidied);
  if (typeof value !== 'object' || value === null) {
    throw new InputError(`${name}: expected keys such as "seeds", or a list of seeds`);
  }
  const given = canonicalKeys(name, Array.isArray(value) ? { seeds: value } : value);
  const { seeds, since, proxy, credentials, ...settings } = validateDiscreetly(name, given);
  return {
    entries: seeds.map((seed, index) => ({
      place: seedLines[index] ? `line ${seedLines[index]}` : `seed ${index + 1}`,
      text: seedText(seed),
    })),
    settings: Object.fromEntries(Object.entries(settings).filter(([key]) => key in given)),
    secrets: { ...(proxy && { proxy }), ...(credentials && { credentials }) },
    ...(since && { since }),
  };
}

/** Reads JSON Lines, one seed to a line. The first may be a job, so that a long list can have settings. */
export function readJsonLines(name: string, text: string): JobFile {
  const [first] = recordsOf(text);
  // Told by its text, so that a broken job is refused and the seeds are not crawled without its settings.
  const isJob = first && /"seeds"\s*:/i.test(first.json) && seedText(parseLine(first.json)) === '';
  const job = isJob ? readJobFile(name, '\n'.repeat(first.line - 1) + first.json) : undefined;
  function* entries(): Generator<SeedEntry> {
    yield* job?.entries ?? [];
    for (const { line, json } of recordsOf(text).drop(job ? 1 : 0)) {
      const value = parseLine(json);
      yield {
        place: `line ${line}`,
        text: seedText(value),
        fault: value === null ? 'not a whole JSON value' : undefined,
      };
    }
  }
  return { settings: {}, secrets: {}, ...job, entries: entries() };
}

/** Leaves out comments, a pasted fence, and the brackets and commas of an array with one item to a line. */
function recordsOf(text: string): IteratorObject<{ line: number; json: string }> {
  return linesOf(text)
    .map((typed, index) => ({ line: index + 1, json: typed.trim().replace(/,$/, '') }))
    .filter(({ json }) => !/^(#|\/\/|```|[[\]]?$)/.test(json));
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}

/** Messages quote keys, and a slip such as `{password:x}` or `user:x@host:` puts a secret into one. */
function validateDiscreetly(name: string, job: unknown): z.output<typeof jobSchema> {
  try {
    return validate(jobSchema, job, name);
  } catch (error) {
    const message = messageOf(error).replace(/(credentials\.)\S*@/g, '$1');
    throw new InputError(
      message.replace(/Unrecognized keys?: .*?"(?=; |$)/g, (keys) =>
        keys.replace(/"([\w.-]*)[^"]*"/g, '"$1"'),
      ),
    );
  }
}

/** Strict JSON takes little memory, but gives no line numbers. Only its seeds may be past the limit for YAML. */
function parseLongJson(name: string, text: string): { value: unknown; seedLines: number[] } {
  try {
    const value = JSON.parse(text);
    const rest = Array.isArray(value) ? [] : Object.entries(value).filter(([key]) => fold(key) !== 'seeds');
    if (!isLongYaml(JSON.stringify(rest))) return { value, seedLines: [] };
  } catch {
    // It is YAML, or faulty.
  }
  throw tooLongForYaml(name);
}

function parseYaml(name: string, text: string): { value: unknown; seedLines: number[] } {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    uniqueKeys: false,
  });
  const [error] = document.errors;
  if (error) {
    // The parser's own message may quote the line, and with it a password.
    throw new InputError(
      `${name}: line ${lineCounter.linePos(error.pos[0]).line}: not valid JSON or YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`,
    );
  }
  const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (tag) {
    throw new InputError(
      `${name}: line ${lineCounter.linePos(tag.pos[0]).line}: put a value that starts with ! in quotes`,
    );
  }
  const seeds = isSeq(document.contents) ? document.contents : document.get('seeds');
  const lineOf = (node: unknown): number =>
    isNode(node) ? lineCounter.linePos(node.range?.[0] ?? 0).line : 0;
  const repeated = repeatedKey(document);
  if (repeated)
    throw new InputError(`${name}: line ${lineOf(repeated)}: not valid JSON or YAML (duplicate key)`);
  try {
    return { value: document.toJS(), seedLines: isSeq(seeds) ? seeds.items.map(lineOf) : [] };
  } catch (cause) {
    throw new InputError(`${name}: ${messageOf(cause).split(': ')[0]}`);
  }
}

/** The parser's own check takes quadratic time. */
function repeatedKey(document: Document): unknown {
  let repeated: unknown;
  visit(document, {
    Map(_place, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter(isScalar);
      repeated ??= keys.find(({ value }) => seen.size === seen.add(value).size);
    },
  });
  return repeated;
}

/** Clears what comes along when a job is pasted from a web page, and keeps the line numbers. */
function tidy(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/^(```\w*|[ \t]*\/\/ .*)$/gm, '')
    .replace(/^[ \xa0-]+|:\xa0/gm, (indent) => indent.replaceAll('\xa0', ' '));
}

function fold(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

/** Takes `max-pages` and `max_pages` for `maxPages`, a lone value for a list of one, and null for no value. */
function canonicalKeys(name: string, job: object): Record<string, unknown> {
  const given = new Map<string, unknown>();
  for (const [typed, value] of Object.entries(job)) {
    const key = KEYS.get(fold(typed));
    if (key !== undefined && given.has(key)) throw new InputError(`${name}: ${key} is given twice`);
    if (key === undefined) given.set(typed, value);
    else if (key === 'seeds' && typeof value === 'string') given.set(key, value.trim().split(/[,;]?\s+/));
    else if (value !== null)
      given.set(key, coerce(jobSchema.shape[key as keyof typeof jobSchema.shape], value));
  }
  return Object.fromEntries(given);
}

/** Reads text as the number, switch or choice that the schema expects, where it can mean nothing else. */
function coerce(schema: z.core.$ZodType, value: unknown): unknown {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodOptional)
    return coerce(schema.unwrap(), value);
  if (schema instanceof z.ZodArray) return [value].flat().map((item) => coerce(schema.element, item));
  if (schema instanceof z.ZodObject && typeof value === 'object' && value !== null && !Array.isArray(value)) {
    const keys = Object.keys(schema.shape);
    return Object.fromEntries(
      Object.entries(value).map(([typed, item]) => {
        const key = keys.find(
          (known) => fold(known) === fold(typed) && (known === typed || !(known in value)),
        );
        return key ? [key, item === null ? undefined : coerce(schema.shape[key], item)] : [typed, item];
      }),
    );
  }
  if (typeof value !== 'string') return value;
  if (schema instanceof z.ZodNumber)
    return /^\s*\d+(_\d{3})*(\.\d\d?)?\s*$/.test(value) ? Number(value.replaceAll('_', '')) : value;
  if (schema instanceof z.ZodBoolean) return z.stringbool().safeParse(value.trim()).data ?? value;
  return schema instanceof z.ZodEnum ? value.trim().toLowerCase() : value;
}

/** Lists exported from other tools hold objects with a `url`. */
function seedText(seed: unknown): string {
  if (typeof seed === 'string') return seed;
  if (Array.isArray(seed)) return '';
  const url = Object.entries(Object(seed)).find(([key]) => fold(key) === 'url')?.[1] ?? seed;
  return typeof url === 'object' ? '' : String(url);
}
