import type { Lexicons } from './block-features.ts';
import { Forest, type StoredForest } from './forest.ts';
import { Lexicon, type StoredLexicon } from './lexicon.ts';
import shipped from './main-text.model.json' with { type: 'json' };

export interface StoredModel {
  names: StoredLexicon;
  words: StoredLexicon;
  /** Judges a block by its looks. */
  block: StoredForest;
  /** Judges it again, knowing how the blocks around it fared. */
  context: StoredForest;
  /** Corrects that by what recurs across the site. */
  site: StoredForest;
}

export interface Model extends Lexicons {
  block: Forest;
  context: Forest;
  site: Forest;
}

export function loadModel({ names, words, block, context, site }: StoredModel): Model {
  return {
    names: new Lexicon(names),
    words: new Lexicon(words),
    block: new Forest(block),
    context: new Forest(context),
    site: new Forest(site),
  };
}

export const MODEL: Model = loadModel(shipped);
