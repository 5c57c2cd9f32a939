import { InputError } from '../../errors.ts';
import { type Extractor, extractorsOf } from '../../page/extractors/extractor.ts';
import type { StoredShape } from '../../schema/extractor-shapes.ts';

export async function loadExtractors(file: string): Promise<Extractor[]> {
  const { loadExtensions } = await import('./user-module.ts');
  const extractors = extractorsOf(await loadExtensions(file));
  if (extractors.length > 0) return extractors;
  throw new InputError(
    `${file} exports no extractor; such a file ends in: export default defineExtractor({ … })`,
  );
}

/** The setting `extractors` of a crawl with this `--extensions`. */
export async function shapesIn(file: string | undefined): Promise<StoredShape[] | undefined> {
  if (file === undefined) return undefined;
  const { shapesOf } = await import('../../schema/user-extractors.ts');
  return shapesOf(await loadExtractors(file));
}
