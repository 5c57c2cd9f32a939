import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { lessonOf, preferencesOf } from '../../../shared/discovery/search/preferences.ts';
import { rank } from '../../../shared/discovery/search/ranking.ts';
import { TextIndex } from '../../../shared/discovery/search/text-index.ts';

const VERBS = 'create alter drop list copy move lock grant dump load'.split(' ');
const NOUNS = 'table index view role rule type schema trigger domain server'.split(' ');
const ASIDES = 'json xml python backup replica locale vacuum planner cursor window'.split(' ');

/** A manual of 1,100 pages, in which ten pages repeat each command's name more often than its own page does. */
const PAGES = [
  ...VERBS.flatMap((verb) => NOUNS.map((noun) => `${verb} ${noun}`)).flatMap((command, at) => [
    { title: `4.${at}. ${command.toUpperCase()} — The Manual`, text: `${command} ${'syntax '.repeat(60)}` },
    ...ASIDES.map((aside) => ({
      title: `${command} for ${aside} — The Manual`,
      text: `${command} ${aside} administrator `.repeat(8),
    })),
  ]),
  { title: 'Lamps', text: 'lamps' },
  { title: 'Desk lamps', text: 'lamps brass lamps brass' },
  { title: 'Brass lamps and their care', text: 'lamps brass' },
  { title: 'C', text: 'A language' },
  { title: 'C++', text: 'A language' },
  { title: 'Whatʼs new', text: 'Changes' },
  { title: 'Apart', text: 'green tall hedge lawn' },
  { title: 'Together', text: 'tall green hedge lawn' },
];

const folder = await mkdtempDisposable(join(tmpdir(), 'sitefold-test-'));
const index = await TextIndex.build(
  join(folder.path, 'index'),
  '',
  PAGES.map(({ title, text }) => ({
    item: { id: title, url: title, title },
    title,
    text,
    anchors: '',
    excerpt: text,
  })),
);
afterAll(() => {
  index.close();
  return folder.remove();
});

function ranked(query, { profession = '', history = [] } = {}) {
  const preferences = preferencesOf({ profession, interests: [] }, history, query);
  return rank(index, { query, preferences }).entries.take(20).toArray();
}

const first = (...given) => ranked(...given)[0].item.title;

function clickOn(query, title) {
  const { text } = PAGES.find((page) => page.title === title);
  return {
    query,
    results: [{ rank: 1, url: title }],
    clicked: [1],
    concepts: lessonOf(index, query, [text], []),
  };
}

test('a page is first for its title, also after a profession and ten unrelated clicks', () => {
  const history = ASIDES.map((aside) => clickOn(aside, `dump role for ${aside} — The Manual`));
  for (const command of ['create index', 'drop view', 'dump role']) {
    for (const profile of [{}, { profession: 'database administrator', history }])
      expect(first(command, profile)).toMatch(`. ${command.toUpperCase()} — `);
  }
});

test.each([
  ['c', 'C'],
  ['Ｃ＋＋', 'C++'],
  ["what's new", 'Whatʼs new'],
  ['green hedge', 'Together'],
])('%s finds %s first', (query, title) => {
  expect(first(query)).toBe(title);
});

test('an ambiguous query follows the profile, the more so with more clicks and closer queries', () => {
  expect(first('trigger', { profession: 'python developer' })).toContain('python');
  const lift = (history) => ranked('trigger', { history })[0].score / ranked('trigger')[0].score;
  const click = (query) => clickOn(query, 'copy table for xml — The Manual');
  const [far, twice, near] = [[click('copy')], [click('copy'), click('table')], [click('copy trigger')]].map(
    lift,
  );
  expect(far).toBeLessThan(1.2);
  expect([twice > far, near > far]).toEqual([true, true]);
});

test('a title with the query and an interest comes next after the page that the query names', () => {
  expect(ranked('lamps', { profession: 'brass founder' }).map(({ item }) => item.title)).toEqual([
    'Lamps',
    'Brass lamps and their care',
    'Desk lamps',
  ]);
});

test('a page that is opened again and again for a query passes the one that the query names', () => {
  const title = 'drop view for xml — The Manual';
  expect(first('drop view', { history: Array(4).fill(clickOn('drop view', title)) })).toBe(title);
});
