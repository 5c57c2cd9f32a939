import { expect, test } from 'vitest';
import { completenessOf, describeCompleteness } from '../../shared/schema/completeness.ts';

const described = (ending) =>
  describeCompleteness(completenessOf({ outcomes: {}, limitsReached: [], ...ending }));

test('pages that do not exist or were left out on purpose, and a spent render budget, leave a crawl complete', () => {
  const outcomes = {
    ok: 9,
    http_error: 3,
    excluded: 4,
    robots_disallowed: 2,
    noindex: 1,
    trap: 7,
    soft_404: 1,
  };
  expect(described({ outcomes, errorStatuses: { 404: 2, 410: 1 }, limitsReached: ['maxRenders'] })).toEqual([
    'Complete: no page that was found is missing.',
  ]);
});

test('an incomplete crawl says how many URLs are missing, why, and what would get them, the largest gap first', () => {
  const outcomes = { ok: 45, queued: 1400, http_error: 6, timeout: 2 };
  expect(
    described({ outcomes, errorStatuses: { 404: 1, 502: 3, 500: 1, 403: 1 }, limitsReached: ['maxPages'] }),
  ).toEqual([
    'Incomplete: 1,407 URLs are missing, and any pages behind them.',
    '1,400 queued: --max-pages was reached; raise it.',
    '4 http_error: the server answered with an error of its own; run the same command again.',
    expect.stringMatching(/^2 timeout: .*--fetch-timeout/),
    expect.stringMatching(/^1 http_error: the server denied access/),
  ]);
});

test('a stop or a damaged archive makes a crawl incomplete even where no URL can be named', () => {
  expect(described({ limitsReached: ['stopped'] })).toEqual([
    'Incomplete: pages may be missing.',
    'The crawl was stopped; run the same command again.',
  ]);
  expect(described({ damagedArchives: ['a.warc is cut short'] })[1]).toMatch(/^An archive is damaged/);
});
