import { type Extractor, extractorsOf } from '../shared/page/extractors/extractor.ts';
import { type Extensions, extensionsOf } from '../shared/query/plan/extensions.ts';

type Loader = () => Promise<Record<string, unknown>>;

let load: Loader = async () => ({});

/** Called by the bundle's entry when the stack was deployed with a module of the user's own. */
export function provideExtensions(loader: Loader): void {
  load = loader;
}

export async function loadExtensions(): Promise<Extensions> {
  return extensionsOf(await load());
}

export async function loadExtractors(): Promise<Extractor[]> {
  return extractorsOf(await load());
}
