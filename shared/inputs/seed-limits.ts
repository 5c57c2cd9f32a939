/** What `start` can read within its time and half of its memory on AWS. One machine has the same limits. */
import { Lexer } from 'yaml';
import { InputError } from '../errors.ts';

const LIST_MIB = 192;
const JOB_MIB = 16;
/** YAML is parsed whole, into as much as 1.5 KB a token. A seed takes up to six. */
const JOB_TOKENS = 600_000;
const USE_A_LIST = 'put the seeds in a text, CSV or .jsonl file';
export const MOST_LINES = 4_000_000;
export const LONGEST_LINE = 1_000_000;
/** Every turn reads them all. */
export const MOST_LOGINS = 10_000;
/** Escapes make a URL up to nine times as long as it was typed. */
export const MOST_SEED_CHARACTERS: number = LIST_MIB << 20;

export function isJobName(name: string): boolean {
  return /\.(json|ya?ml)$/i.test(name);
}

/** For a caller that knows the size before it reads the file. */
export function refuseLargeFile(name: string, bytes: number, isJob: boolean = isJobName(name)): void {
  if (isJob && bytes > JOB_MIB << 20) {
    throw new InputError(`${name}: larger than ${JOB_MIB} MiB, the limit for JSON and YAML; ${USE_A_LIST}`);
  }
  if (bytes > LIST_MIB << 20) throw tooMuch(name, `larger than ${LIST_MIB} MiB`);
}

export function isLongYaml(text: string): boolean {
  return !Iterator.from(new Lexer().lex(text)).drop(JOB_TOKENS).next().done;
}

export function tooLongForYaml(name: string): InputError {
  return new InputError(
    `${name}: too long for YAML or faulty JSON, which can hold about 100,000 seeds; ${USE_A_LIST}`,
  );
}

export function refuseLongText(name: string, text: string): void {
  let number = 0;
  for (const line of linesOf(text)) {
    if (++number > MOST_LINES) throw tooMuch(name, `more than ${MOST_LINES.toLocaleString('en')} lines`);
    if (line.length > LONGEST_LINE) {
      throw new InputError(
        `${name}: line ${number}: longer than ${LONGEST_LINE.toLocaleString('en')} characters; put each seed on a line of its own`,
      );
    }
  }
}

export function tooMuch(name: string, what: string): InputError {
  return new InputError(`${name}: ${what}; split it into several files`);
}

export function* linesOf(text: string): Generator<string> {
  let start = 0;
  for (const { 0: end, index } of text.matchAll(/\r\n?|\n/g)) {
    yield text.slice(start, index);
    start = index + end.length;
  }
  if (start < text.length) yield text.slice(start);
}
