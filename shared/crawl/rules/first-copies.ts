import { type Key, keysOf } from '../../storage/keyed-memory.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';

/** The first document of a site with a given text. */
export interface FirstCopy {
  url: string;
  depth: number;
}

const textKey = keysOf<FirstCopy>('text');

export function copyKey(site: string, facts: PageFacts): Key<FirstCopy> {
  return textKey(`${site} ${facts.textDigest}`);
}
