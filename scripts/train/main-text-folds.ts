import { hash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import shipped from '../../shared/page/main-text/main-text.model.json' with { type: 'json' };
import { loadModel, MODEL, type Model, type StoredModel } from '../../shared/page/main-text/model.ts';
import type { SavedRenders } from '../labelled/saved-pages.ts';
import { HELD_OUT_SITES } from '../labelled/sites.ts';
import { readExamples } from './main-text-examples.ts';
import { foldOf } from './main-text-lessons.ts';
import { trainModels } from './main-text-stages.ts';

function foldsFile(model: StoredModel): string {
  return join(tmpdir(), `sitefold-folds-${hash('sha1', JSON.stringify(model))}.json`);
}

export async function trainOn(
  data: string,
  renders: SavedRenders,
): Promise<{ whole: StoredModel; folds: StoredModel[] }> {
  console.error('Reading the labelled pages');
  const plain = await Array.fromAsync(readExamples(data, renders, 'never'));
  const rendered = await Array.fromAsync(readExamples(data, renders, 'miss'));
  console.error(`Training on ${plain.length} pages, ${rendered.length} of them also rendered`);
  return trainModels([...plain, ...rendered]);
}

/** Keeps a model's cross-validation models in the temporary folder, which spares its evaluation the training. */
export function keepFolds(model: StoredModel, folds: StoredModel[]): void {
  writeFileSync(foldsFile(model), JSON.stringify(folds));
}

/** For each domain, a model that was not trained on its pages: its fold's, or the shipped one for a held-out site. */
export async function unseenModels(data: string, renders: SavedRenders): Promise<(domain: string) => Model> {
  if (!existsSync(foldsFile(shipped))) keepFolds(shipped, (await trainOn(data, renders)).folds);
  const folds: Model[] = JSON.parse(readFileSync(foldsFile(shipped), 'utf8')).map(loadModel);
  return (domain) => (HELD_OUT_SITES.includes(domain) ? MODEL : (folds[foldOf(domain)] as Model));
}
