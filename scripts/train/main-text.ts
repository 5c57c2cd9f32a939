import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { fetchData } from '../labelled/downloads.ts';
import { SavedRenders } from '../labelled/saved-pages.ts';
import { keepFolds, trainOn } from './main-text-folds.ts';

const MODEL_FILE = new URL('../../shared/page/main-text/main-text.model.json', import.meta.url);

await new Command('train')
  .description('Fetch the manuals, train the model that chooses main text, and write it into the source')
  .argument('<data>', 'the folder of data sets that docs/main-text.md describes')
  .action(async (data: string) => {
    fetchData(data);
    const renders = new SavedRenders();
    const { whole, folds } = await trainOn(data, renders).finally(() => renders.close());
    writeFileSync(MODEL_FILE, `${JSON.stringify(whole)}\n`);
    keepFolds(whole, folds);
  })
  .parseAsync();
