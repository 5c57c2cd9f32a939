import { Forest, type StoredForest } from './features/forest.ts';
import { Lexicon, type StoredLexicon } from './features/lexicon.ts';
import shipped from './main-text.model.json' with { type: 'json' };

interface Parts<Words, Trees> {
  /** Over the IDs and classes of elements. */
  names: Words;
  /** Over the first words of blocks. */
  words: Words;
  /** By kind of page: over the words of its title and labels. */
  kindWords: Words[];
  /** By kind of page: tells whether a page is of it. */
  kinds: Trees[];
  /** Judges a block by its looks. */
  block: Trees;
  /** Judges it again, knowing how the blocks around it fared. */
  context: Trees;
  /** Corrects that by what recurs across the site. */
  site: Trees;
}

export type StoredModel = Parts<StoredLexicon, StoredForest>;
export type Model = Parts<Lexicon, Forest>;

export function loadModel({ names, words, kindWords, kinds, block, context, site }: StoredModel): Model {
  return {
    names: new Lexicon(names),
    words: new Lexicon(words),
    kindWords: kindWords.map((lexicon) => new Lexicon(lexicon)),
    kinds: kinds.map((forest) => new Forest(forest)),
    block: new Forest(block),
    context: new Forest(context),
    site: new Forest(site),
  };
}

export const MODEL: Model = loadModel(shipped);
