/** How closely a title answers a query. */
import { runsOf, stemOf, termsOf } from '../words/terms.ts';

/** What stands between a page's name, its section's and its site's. */
const SEPARATOR = /\s[-|/–—·•»>]\s|\s?\|\s?|:\s|\s::\s/;
/** Such as "9.16. ", "F.3 " or "Chapter 20. ". */
const NUMBERING = /^(?:(?:\p{L}+ )?(?:\d+|[a-z]|[ivx]+)(?:\.\d+)*[.)]|(?:\d+|[a-z])(?:\.\d+)+) /u;
const MAX_PARTS = 6;
const MAX_TITLE_LENGTH = 300;
/** For the same words with other punctuation, as "C" is to "C++". */
const SAME_WORDS = 0.85;

export interface TitleFit {
  /** From 0 to 1: the words that the title and the query share. */
  overlap: number;
  /** From 0 to 1: whether the query is the title, or a whole part of it. */
  naming: number;
}

/** Without differences of case, width, white space or the kind of apostrophe. */
export function foldText(text: string): string {
  return text
    .replace(/[‘’ʼ´`′]/g, "'")
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .trim();
}

export function titleJudge(query: string): (title: string) => TitleFit {
  const typed = foldText(query).replace(/^["“](.*)["”]$/, '$1');
  const spelled = runsOf(typed).join(' ');
  const asked = stemsOf(typed);
  return (title) => {
    const fit = { overlap: 0, naming: 0 };
    for (const { name, share } of namesOf(foldText(title.slice(0, MAX_TITLE_LENGTH)))) {
      const stems = stemsOf(name);
      const overlap = (2 * stems.intersection(asked).size) / (stems.size + asked.size || 1);
      const likeness =
        name === typed ? 1 : overlap === 1 && runsOf(name).join(' ') === spelled ? SAME_WORDS : 0;
      fit.overlap = Math.max(fit.overlap, overlap * (0.8 + 0.2 * share));
      fit.naming = Math.max(fit.naming, likeness * (0.5 + 0.5 * share));
    }
    return fit;
  };
}

/** Each run of a title's parts, with and without a section's number, and the share of the parts that it has. */
function* namesOf(title: string): Generator<{ name: string; share: number }> {
  const cuts = [...title.matchAll(new RegExp(SEPARATOR, 'g'))].slice(0, MAX_PARTS - 1);
  const starts = [0, ...cuts.map((cut) => cut.index + cut[0].length)];
  const ends = [...cuts.map(({ index }) => index), title.length];
  for (const [first, start] of starts.entries()) {
    for (const [more, end] of ends.slice(first).entries()) {
      const [name, share] = [title.slice(start, end), (more + 1) / starts.length];
      yield { name, share };
      if (NUMBERING.test(name)) yield { name: name.replace(NUMBERING, ''), share };
    }
  }
}

function stemsOf(text: string): Set<string> {
  const terms = termsOf(text);
  return new Set(terms.length > 0 ? terms : runsOf(text).map(stemOf));
}
