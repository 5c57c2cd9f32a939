import { expect, test } from 'vitest';
import {
  A,
  click,
  column,
  exeScript,
  from,
  loop,
  page,
  paginate,
  parallel,
  S,
  secret,
  visit,
  wget,
} from '../../../query.ts';
import { attempt, site } from '../runs.ts';

test.each([
  [(q) => q.select({ x: column('nope') }), 'clause 2 (select): there is no column nope; there are: url'],
  [(q) => q.wget('{ur1}'), 'clause 2 (fetch): there is no column ur1'],
  [(q) => q.remove('x'), 'clause 2 (remove): there is no column x'],
  [(q) => q.wgetJoin(S('a'), { ordinalKey: 'url' }), 'clause 2 (join): the column url exists'],
  [(q) => q.wgetJoin(S('a[href')), 'clause 2 (join): a[href is no selector'],
  [(q) => q.wgetJoin(S('a:frist')), 'clause 2 (join): a:frist is no selector'],
  [(q) => q.wgetJoin(S('a'), { joinType: 'outer' }), 'clause 2 (join): joinType: Invalid option'],
  [(q) => q.wgetExplore(S('a'), { maxdepth: 1 }), 'clause 2 (explore): Unrecognized key: "maxdepth"'],
  [(q) => q.limit(-1), 'clause 2 (limit): count'],
  [(q) => q.select({ x: A.text }), 'clause 2 (select): A needs flatten'],
  [(q) => q.select({ x: page('other').text }), 'no page here has the alias other'],
  [(q) => q.select({ x: S.text.findAll('a') }), 'findAll needs an element, and text gives a plain value'],
  [(q) => q.select({ x: S.text.slice() }), 'slice has the wrong number of arguments'],
  [(q) => q.select({ x: secret('HOME') }), 'the secret HOME can only be sent by an action'],
  [
    (q) => q.fetch(wget('{url}', { headers: { key: secret('SITEFOLD_UNSET') } })),
    'SITEFOLD_UNSET is not set',
  ],
  [(q) => q.wget('hdfs://cluster/{url}'), 'clause 2 (fetch): hdfs is not supported'],
  [(q) => q.wget('example.org/list'), 'wget needs a URL that starts with http:'],
  [(q) => q.visit('file:page.html'), 'visit needs a URL that starts with http:, https: and got'],
  [(q) => q.fetch([wget('{url}'), click('a')]), 'click needs visit(url) before it'],
  [(q) => q.fetch(paginate('a')), 'paginate needs wget(url) or visit(url) before it'],
  [(q) => q.fetch([visit('{url}'), exeScript('if (')]), 'clause 2 (fetch): Unexpected token'],
  [
    (q) => from([...q.plan.from.rows, { url: null }, { url: 'example.org' }]).wget('{url}'),
    'clause 1 (fetch): row 3 of the source: wget needs a URL that starts with http:',
  ],
  [(q) => ({ ...q.plan, version: 2 }), 'the plan: version: expected 1'],
  [() => from().select({ x: S.text }), 'clause 1 (select): the rows have no pages yet'],
])('mistake %# is reported before any request', async (spoil, message) => {
  const { origin, requests } = await site(() => 'page');
  const { error } = await attempt(spoil(from([{ url: origin }]).wget('{url}')));
  expect([error?.name, error?.message, requests]).toEqual([
    'InputError',
    expect.stringContaining(message),
    [],
  ]);
});

test.each([
  [() => from().select({ x: S('h1').txt }), 'clause 1 (select): x is undefined'],
  [() => from().select({ x: (row) => row }), 'name your own with defineFunction'],
  [() => from().wgetJoin('a.item'), "clause 1 (join): expected an expression such as S('a.item')"],
  [() => from().fetch('http://example.org/'), 'clause 1 (fetch): expected an action'],
  [() => wget(`${A.href}/more`), 'An expression has no value until the query runs'],
  [() => loop(parallel(wget('a'), wget('b'))), 'loop takes one chain'],
])('mistake %# is reported while the query is built', (build, message) => {
  expect(build).toThrow(message);
});
