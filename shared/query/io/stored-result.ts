/** A chain's result as one object: a line of JSON, then the pages' bodies. */
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Login, Page } from '../values/documents.ts';
import type { Redaction } from './redaction.ts';

const VERSION = 2;

/** Stands for a chain's cookies in the cache, which never holds their values. */
export interface JarLabel {
  /** Part of the key of every chain that gets these cookies. It is the same in every run. */
  name: string;
  login?: Login;
}

export interface StoredResult {
  pages: Page[];
  isCacheable: boolean;
  notices?: string[];
  gaps?: string[];
  /** Absent where the chain left the cookies as it got them. */
  jar?: JarLabel;
  /** The tokens that its logins were given, sealed under the chain itself: whoever has that could log in. */
  tokens?: string;
}

type Head = Omit<Page, 'body'> & { size: number };
type Heading = Omit<StoredResult, 'pages'> & { version: number; pages: Head[] };

export function encode(result: StoredResult, redaction: Redaction): Uint8Array {
  const bodies = result.pages.map(({ body }) => redaction.strip(body));
  const pages = result.pages.map(({ body: _body, ...head }, at) => ({ ...head, size: bodies[at]?.length }));
  const line = JSON.stringify(
    { version: VERSION, ...result, pages },
    textChanger((bytes) => redaction.strip(bytes)),
  );
  return gzipSync(Buffer.concat([Buffer.from(`${line}\n`), ...bodies]), { level: 3 });
}

/** `chainSecret` opens the result's tokens, for a run that does not know them yet. */
export function decode(stored: Uint8Array, redaction: Redaction, chainSecret?: string): StoredResult {
  const bytes = gunzipSync(stored);
  let offset = bytes.indexOf('\n') + 1;
  const read = (): Heading | Head[] =>
    JSON.parse(
      bytes.toString('utf8', 0, offset),
      textChanger((each) => redaction.restore(each)),
    );
  let line = read();
  if (chainSecret && 'tokens' in line && line.tokens) {
    redaction.learnSealed(line.tokens, chainSecret);
    line = read();
  }
  // Version 1 has only the pages.
  const heading = Array.isArray(line) ? { isCacheable: true, pages: line } : line;
  const pages = heading.pages.map(({ size, ...head }) => {
    offset += size;
    return { ...head, body: redaction.restore(Buffer.from(bytes.subarray(offset - size, offset))) };
  });
  return { ...heading, pages };
}

/** A URL or a header may hold a secret, as a body may. */
function textChanger(change: (bytes: Uint8Array) => Uint8Array): (key: string, value: unknown) => unknown {
  return (_key, value) =>
    typeof value === 'string' ? Buffer.from(change(Buffer.from(value))).toString() : value;
}
