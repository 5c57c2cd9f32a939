import { hash } from 'node:crypto';
import { InputError } from '../errors.ts';
import type { Extractor } from '../page/extractors/extractor.ts';
import { extractorShape, type StoredShape } from './extractor-shapes.ts';
import { validate } from './settings.ts';
import { TABLES } from './tables.ts';

/** Checks a user's extractors, and gives the setting `extractors` of a crawl that runs them. */
export function shapesOf(extractors: readonly Extractor[]): StoredShape[] | undefined {
  const taken = new Set<string>();
  const shapes = extractors.map(({ table, description, columns, extract }) => {
    const source = `The extractor ${table ?? 'with no table'}`;
    if (typeof extract !== 'function') throw new InputError(`${source} has no function named extract.`);
    if (Object.hasOwn(TABLES, table))
      throw new InputError(`Sitefold has a table named ${table}. Give your extractor's another name.`);
    if (taken.has(table)) throw new InputError(`Two extractors fill the table ${table}.`);
    taken.add(table);
    const digest = hash('sha256', String(extract)).slice(0, 12);
    return validate(extractorShape, { table, description, columns, digest }, source);
  });
  return shapes.length > 0 ? shapes : undefined;
}
