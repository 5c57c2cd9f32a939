import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../shared/errors.ts';
import { parseSeed, readJob } from '../../shared/inputs/job.ts';
import { normalizeUrl } from '../../shared/web/urls.ts';
import { fuzzing, soup } from '../web/wire.ts';

const [A, B] = ['https://a.test/x', 'http://b.test/'];
const read = (name, text) => readJob(name, Buffer.from(text));

test.each([
  ['Example.org', 'http://example.org/'],
  ['www.example.co.jp/a?b#c', 'http://www.example.co.jp/a?b'],
  ['localhost:8080', 'http://localhost:8080/'],
  ['wiki:8080/start', 'http://wiki:8080/start'],
  ['example.org:443', 'https://example.org/'],
  ['127.0.0.1:3000', 'http://127.0.0.1:3000/'],
  ['[::1]:3000', 'http://[::1]:3000/'],
  ['日本語.jp', 'http://xn--wgv71a119e.jp/'],
  [' <HTTPS://a.test> ', 'https://a.test/'],
  ['http://a.test/annual report.html', 'http://a.test/annual%20report.html'],
])('the seed %j is %s', (text, url) => expect(parseSeed(text)).toBe(url));

test.each([
  '',
  'url',
  '3.5',
  '12:30',
  'seeds.txt',
  './a.org',
  'a@b.org',
  'htp://a.org',
  'ftp://a.org',
  'http://',
  'http://https://a.org',
  `${A} ${B}`,
  `${B} Home page`,
])('%j is no seed', (text) => expect(parseSeed(text)).toBeUndefined());

test('marks, line ends, blank lines, comments and repeats change nothing', () => {
  const text = `\ufeff${A}\r\n\r\n# partners\r\nb.test  # new\r\n${A}#top\r\n`;
  for (const bytes of [
    Buffer.from(text),
    Buffer.from(text, 'utf16le'),
    Buffer.from(text, 'utf16le').swap16(),
  ]) {
    expect(readJob('seeds.txt', bytes)).toEqual({ seeds: [A, B], settings: {}, secrets: {}, problems: [] });
  }
});

test('every bad line is reported with its number, and the rest is kept', () => {
  const { seeds, problems } = read('seeds.txt', `not a url\n${A}\nb.test\n\nhttp://[oops\nhttp://c.test/`);
  expect(seeds).toEqual([A, B, 'http://c.test/']);
  expect(problems).toEqual([
    'seeds.txt: line 1: "not a url" is not an http or https URL or a host name',
    'seeds.txt: line 5: "http://[oops" is not an http or https URL or a host name',
  ]);
});

test.each([
  ['a.csv', `name,url\n"Smith, Inc.",${A}\nB,b.test`],
  ['a.csv', `Name;URL;Share\nA;${A};1,5\n;;\nB;b.test;2,5`],
  ['a.csv', `sep=|\nid|Start URL\n1|${A}\n2|b.test`],
  ['a.csv', `Our sites,\nExported 2026-01-01,\n\n"Name", "Website"\nA, "${A}"\nB, b.test`],
  ['a.csv', `Exported from,sheets.example.org\nname,url\nA,${A}\nB,b.test`],
  ['a.csv', `Liste;\nNom;Adresse\nA;${A}\nB;b.test`],
  ['a.csv', `${A},First\n${B},Second`],
  ['a.csv', `#,domain,url\n1,c.test,${A}\n2,d.test,${B}`],
  ['a.csv', `Seeds for March\nURL\n"${A}"\nb.test\nURL`],
  ['a.csv', `note,url\n"two\nlines",${A}\nx,${B}`],
  ['a.csv', `url,note\n${A},"our site\n#news"\n# "old",c.test\n${B},"x"`],
  ['a.csv', `id,url\n#1,${A}\n#2,${B}`],
  ['a.csv', `${A},${B}`],
  ['a.tsv', `A\t${A}\nB\t${B}`],
  ['a.tsv', `name\turl\nA\t${A}\nB\t${B}`],
  ['a.jsonl', `\`\`\`json\n// partners\n[\n{"url": "${A}"},\n"b.test"\n]\n\`\`\``],
  ['a.txt', `1,${A}\n2,b.test`],
  ['a.txt', `${A}\tFirst\n${B}\tSecond`],
  ['a.txt', `${A} ${B}`],
  ['a.txt', `${A}, b.test`],
  ['a.json', `["${A}", {"url": "b.test"}]`],
  ['a.jsonl', `{"url": "${A}"}\n\n{"url": "b.test", "id": 2}\n`],
  ['a.yml', `- ${A}\n- b.test`],
  ['a.yml', `seeds: |\n  ${A}\n  b.test\n`],
  ['a.json', `// partners\n["${A}", "${B}"]`],
  ['a.yml', `\`\`\`yaml\nseeds:\n\xa0\xa0-\xa0${A}\n\xa0\xa0-\xa0${B}\n\`\`\``],
  ['stdin', `{\n\t"seeds": ["${A}", "${B}",]\n}`],
  ['stdin', `seeds:\n- ${A}\n- ${B}`],
])('%s holding %j gives both seeds', (name, text) => {
  expect(read(name, text)).toMatchObject({ seeds: [A, B], problems: [] });
});

test.each([
  ['a.txt', ''],
  ['a.csv', 'url\n'],
  ['a.csv', ''],
])('separators inside the URLs of a one-column %s stay', (name, header) => {
  const urls = ['http://a.test/map/35.6,139.7', 'http://a.test/a;b=1', 'http://a.test/'];
  expect(read(name, header + urls.join('\n')).seeds).toEqual(urls);
});

test('rows of a table that hold no URL are reported, even after a quote that never closes', () => {
  const { seeds, problems } = read('a.csv', `name,url\nA,\n"B,${B}\nC,n/a`);
  expect([seeds, problems]).toEqual([
    [B],
    ['a.csv: line 2: no URL', expect.stringContaining('line 4: "n/a"')],
  ]);
});

test('a long table keeps its line numbers, and cells of several lines stay whole', () => {
  const note = `"${`${'word '.repeat(200)}\n`.repeat(9)}end"`;
  const urls = Array.from({ length: 70 }, (_, at) => `${B}${at}`);
  const { seeds, problems } = read(
    'a.csv',
    `note,url\n${urls.map((url) => `${note},${url}\n`).join('')}x,n/a`,
  );
  expect([seeds, problems]).toEqual([urls, [expect.stringContaining('line 702: "n/a"')]]);
});

test('a quote that never closes costs no row of a long table', () => {
  const urls = Array.from({ length: 500 }, (_, at) => `${B}${at}`);
  const rows = urls.map((url, at) => `${at === 1 ? '"' : ''}${'x'.repeat(1000)},${url}`);
  expect(read('a.csv', `note,url\n${rows.join('\n')}`)).toMatchObject({ seeds: urls, problems: [] });
});

test('past a hundred, bad lines are only counted', () => {
  const { seeds, problems } = read('a.txt', `${'no seed\n'.repeat(130)}${A}`);
  expect(seeds).toEqual([A]);
  expect(problems.slice(99)).toEqual([
    expect.stringContaining('line 100:'),
    'a.txt: 30 more that are no seed',
  ]);
});

test('JSON may hold more seeds than YAML', () => {
  const seeds = Array.from({ length: 40_000 }, (_, at) => ({ url: `${B}${at}`, name: 'x' }));
  const job = read('a.json', JSON.stringify({ seeds: [...seeds, 'n/a'], maxPages: 5 }, null, 2));
  expect([job.seeds.length, job.settings, job.problems]).toEqual([
    40_000,
    { maxPages: 5 },
    [expect.stringContaining('seed 40001:')],
  ]);
});

test('the first line of JSON Lines may be a job', () => {
  expect(
    read('a.jsonl', `\n{"seeds": ["${A}"], "maxPages": 5, "proxy": "http://p.test"}\n"b.test"\n{"url":`),
  ).toEqual({
    seeds: [A, B],
    settings: { maxPages: 5 },
    secrets: { proxy: 'http://p.test' },
    problems: ['a.jsonl: line 4: not a whole JSON value'],
  });
});

test.each([
  ['a.txt', /larger than 192 MiB/, () => new Uint8Array((192 << 20) + 1)],
  ['a.json', /larger than 16 MiB.*\.jsonl/, () => ' '.repeat(17 << 20)],
  ['a.yaml', /about 100,000 seeds/, () => `[${'1,'.repeat(200_001)}]`],
  ['a.json', /too long/, () => `{"rules": [${'1,'.repeat(200_001)}1]}`],
  ['stdin', /larger than 16 MiB/, () => `seeds: [${' '.repeat(17 << 20)}]`],
  ['a.csv', /more than 4,000,000 lines/, () => '\n'.repeat(4_000_001)],
  ['a.jsonl', /line 2: longer than 1,000,000 characters/, () => `\n${'a'.repeat(1_000_001)}`],
  [
    'a.txt',
    /passwords for more than 10,000 sites/,
    () => Array.from({ length: 10_001 }, (_, at) => `http://a:b@${at}.test/`).join('\n'),
  ],
])('%s is refused as %s', (name, cause, content) => {
  const made = content();
  expect(() => readJob(name, typeof made === 'string' ? Buffer.from(made) : made)).toThrow(cause);
});

test('a job gives only the settings that it names, in any usual spelling', () => {
  const job = read(
    'job.yaml',
    `Seeds: ${A}\nmax-pages: "10"\nscope: Prefix\noffice: yes\ninclude: /docs/\ndelay:\nsince: old\nrules:\n- {sites: .jp, max_depth: 8}`,
  );
  expect(job).toEqual({
    seeds: [A],
    settings: {
      maxPages: 10,
      scope: 'prefix',
      office: true,
      include: ['/docs/'],
      rules: [{ sites: '.jp', maxDepth: 8 }],
    },
    secrets: {},
    since: 'old',
    problems: [],
  });
});

test('a bad seed in a job is reported with its line', () => {
  expect(read('job.yaml', `delay: 5\nseeds:\n  - ${A}\n  - 42\n`).problems).toEqual([
    expect.stringContaining('line 4: "42"'),
  ]);
});

test('secrets are kept apart from the settings, those typed into a seed too', () => {
  const job = read(
    'job.yaml',
    'seeds: [https://lab:p%40ss@a.test/x]\nproxy: socks5://p.test\ncredentials:\n  b.test: {cookies: {id: x}}',
  );
  expect([job.seeds, job.settings]).toEqual([[A], {}]);
  expect(job.secrets).toEqual({
    proxy: 'socks5://p.test',
    credentials: {
      'https://a.test': { basic: { username: 'lab', password: 'p@ss' } },
      'b.test': { cookies: { id: 'x' } },
    },
  });
});

test.each([
  ['job.yaml', 'maxPage: 5\nscope: world', /scope: .*"site".*maxPage/],
  ['job.yaml', 'maxPages: "1.000"', /maxPages: .*number/],
  ['job.yaml', 'maxPages: 1\nmax_pages: 2', /maxPages is given twice/],
  ['job.yaml', 'rules:\n- sites: .jp\n  sites: .de', /line 3: .*duplicate key/],
  ['a.jsonl', `# ours\n{"seeds": [] "proxy": "http://a:secret@p.test"}\n"${A}"`, /line 2: not valid/],
  ['job.yaml', 'just words', /expected keys/],
  ['job.json', '{\n"delay": 1\n"scope": "any"}', /line [23]/],
  ['job.yaml', 'proxy: lab:secret@p.test', /proxy: expected an http/],
  ['job.yaml', 'credentials:\n  a.test: {basic: {username: a, password: "secret}}', /line 2/],
  ['job.yaml', 'credentials:\n  a.test: {basic: {username: a, password: *secret}}', /alias/],
  [
    'job.yaml',
    'credentials:\n  a.test:\n    basic:\n      username: a\n      password: !secret',
    /line 5: .*quotes/,
  ],
  ['job.yaml', 'credentials:\n  a.test: {basic: {username: a, password: 0123}}', /password: .*quotes/],
  ['job.yaml', 'credentials:\n  a.test/private: {}', /no path/],
  ['job.yaml', 'credentials:\n  a.test: {headers: {X-Key: "secret\\nHost: b"}}', /X-Key: expected one line/],
  ['job.yaml', 'credentials:\n  a.test: {headers: {User-Agent: secret}}', /cannot set/],
  ['a.csv', `from,to\n${A},${B}\n${B},${A}`, /columns 1 and 2/],
  ['job.yaml', 'credentials:\n  a.test: {basic: {username: a, password:secret}}', /key: "password"/],
  ['job.yaml', 'credentials:\n  lab:secret@a.test: 5', /credentials.a.test/],
  ['a.xlsx', 'PK\x03\x04\0\0', /not a text file/],
])('%s holding %j is refused with the cause, and no secret', (name, text, cause) => {
  expect(() => read(name, text)).toThrow(InputError);
  expect(() => read(name, text)).toThrow(cause);
  expect(() => read(name, text)).toThrow(/^(?!.*secret)/s);
});

test('a bad line does not give its password away', () => {
  expect(read('a.txt', 'htps://lab:secret@a.test/').problems).toEqual([
    expect.stringContaining('"htps://a.test/"'),
  ]);
});

test('any file gives normalized seeds or is refused as bad input', async () => {
  const tokens = [
    A,
    'b.test',
    'url',
    'seeds:',
    'rules:',
    'maxPages: ',
    '__proto__',
    '- ',
    '\n',
    '\n',
    ...',;\t|"#[]{}:&*@ 1',
  ];
  const property = fc.property(
    fc.constantFrom('a.txt', 'a.csv', 'a.yaml', 'a.jsonl'),
    soup(tokens),
    (name, text) => {
      let seeds;
      try {
        ({ seeds } = read(name, text));
      } catch (error) {
        return void expect(error).toBeInstanceOf(InputError);
      }
      expect(seeds.map((seed) => normalizeUrl(seed))).toEqual(seeds);
    },
  );
  await fc.assert(property, fuzzing);
});
