import { globSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isAllowed, parseRobots } from '../../shared/web/robots/robots.ts';
import type { Case } from './cases.ts';

const SITE = 'http://example.com';
const FIELD = /(\w+):\s*((?:"(?:[^"\\]|\\.)*"\s*)+|[A-Z_]+)/g;

/** A file, an agent, and the paths that the RFC or the file's own text allows and forbids it. */
const EXAMPLES: [file: string, agent: string, allowed: string[], forbidden: string[]][] = [
  [
    'rfc9309-example-simple-robots',
    'foobot',
    ['/example/page.html', '/example/allowed.gif'],
    ['/', '/example/'],
  ],
  ['rfc9309-example-simple-robots', 'barbot', ['/example/other.html'], ['/example/page.html']],
  ['rfc9309-example-simple-robots', 'bazbot', ['/example/other.html'], ['/example/page.html']],
  ['rfc9309-example-simple-robots', 'quxbot', ['/example/page.html', '/a.gif'], []],
  ['rfc9309-example-simple-robots', 'sitefold', ['/publications/', '/a.gif?b'], ['/a.gif', '/example/a']],
  ['rfc9309-example-longest-match-robots', 'foobot', ['/example/page/'], ['/example/page/disallowed.gif']],
  ['rfc9309-example-rule-group-merging', 'examplebot', ['/'], ['/foo', '/bar', '/baz']],
];

function verdict(file: Uint8Array, agent: string, url: string): string {
  return isAllowed(parseRobots(file, url, agent.toLowerCase()), url) ? 'ALLOWED' : 'DISALLOWED';
}

export function* robotsExamples(folder: string): Generator<Case> {
  for (const [name, agent, allowed, forbidden] of EXAMPLES) {
    const file = readFileSync(join(folder, 'robots', `${name}.txt`));
    for (const path of [...allowed, ...forbidden]) {
      const expected = allowed.includes(path) ? 'ALLOWED' : 'DISALLOWED';
      yield { name: `${name} ${agent} ${path}`, expected, actual: verdict(file, agent, SITE + path) };
    }
  }
}

export function* robotsSpecification(folder: string): Generator<Case> {
  for (const path of globSync(join(folder, 'correctness/*.textproto')).sort()) {
    const fields = new Map<string, Buffer>();
    for (const [, key = '', value = ''] of readFileSync(path, 'latin1').matchAll(FIELD)) {
      fields.set(key, unquote(value));
      if (key !== 'expected_outcome') continue;
      const [url, agent] = [String(fields.get('testurl')), String(fields.get('useragent'))];
      const file = fields.get('robotstxt') ?? Buffer.of();
      const actual = verdict(file, agent, URL.parse(url, SITE)?.href ?? SITE);
      const name = `${basename(path)} ${JSON.stringify(String(file))} ${agent} ${url}`;
      yield { name, expected: value, actual, reason: reasonFor(String(file), url) };
    }
  }
}

function reasonFor(file: string, url: string): string | undefined {
  if (file.includes('\n\ufeff')) return 'a byte order mark inside the file is skipped';
  if (file.includes('/index.html') && url.endsWith('/'))
    return 'allowing index.html does not allow its folder';
  return /[^ -~]/.test(url) || /%[67]/.test(file) ? 'rules and URLs are compared in one spelling' : undefined;
}

/** The bytes of adjacent string literals of the Protocol Buffers text format. */
function unquote(literals: string): Buffer {
  const text = literals.replace(/"((?:[^"\\]|\\.)*)"\s*/g, '$1').replace(/\\(x..|.)/g, (_, code: string) => {
    if (code.length > 1) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return { n: '\n', r: '\r' }[code] ?? code;
  });
  return Buffer.from(text, 'latin1');
}
