import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { parseSeed } from '../../shared/inputs/job.ts';
import { normalizeUrl } from '../../shared/web/urls.ts';
import type { Case } from './cases.ts';

const NONE = 'no URL';

export function* urlNormalization(folder: string): Generator<Case> {
  for (const file of ['weirdToNormalizedUrls.csv', 'invalidUrls.csv']) {
    const options = {
      comment: '#',
      comment_no_infix: true,
      skip_empty_lines: true,
      relax_column_count: true,
    };
    for (const [href = '', normalized = NONE] of parse(
      readFileSync(join(folder, 'normalizer', file)),
      options,
    )) {
      // The set takes a bare host for a URL, as Sitefold does in seeds alone.
      const actual = normalizeUrl(href) ?? parseSeed(href) ?? NONE;
      const expected = normalized.trim();
      yield { name: href, expected, actual, reason: reasonFor(expected, actual) };
    }
  }
}

function reasonFor(expected: string, actual: string): string | undefined {
  if (actual === NONE)
    return /^https?:\/\/./.test(expected) ? undefined : 'not an http or https URL with a host';
  if (actual.replace(/(?<!:)\/{2,}/g, '/') === expected) return 'repeated slashes stay';
  const url = new URL(actual);
  const parameters = url.search
    .slice(1)
    .split('&')
    .filter((pair) => /^[^=]/.test(pair));
  url.search = parameters
    .map((pair) => pair.replace(/=$/, ''))
    .sort()
    .join('&');
  return url.href === expected ? 'parameters stay as written, and in their order' : undefined;
}
