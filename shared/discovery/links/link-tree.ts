import { countsOf } from '../words/terms.ts';

/** A directory that has had this many pages promises half as much. */
const HALVING_PAGES = 4;

/** The directories above a URL, from the top. A script's set of parameters counts as one more. */
export function branchOf(url: string): string[] {
  const [, path = '/', query] = /^\w+:\/\/[^/]*([^?]*)(?:\?(.*))?$/.exec(url) ?? [];
  const folders = path.split('/').slice(1, -1).slice(0, 4);
  // Numbered folders, such as a blog's years, are one directory in all but name.
  const names = folders.map((folder) => folder.replace(/\d+/g, '0'));
  if (query !== undefined) names.push(`?${query.replace(/=[^&;]*/g, '')}`);
  return names.length === 0 ? ['/'] : names.map((_, level) => names.slice(0, level + 1).join('/'));
}

/** A site's directories, each with the number of pages that it has had of the budget. */
export class LinkTree {
  readonly #spent: Map<string, number>;

  constructor(urls: string[]) {
    this.#spent = countsOf(urls.flatMap(branchOf));
  }

  /** 1 in a part of the site that has had nothing, and less with every page that its branch has had. */
  share(url: string): number {
    const branch = branchOf(url);
    const spent = branch.reduce((sum, directory) => sum + (this.#spent.get(directory) ?? 0), 0);
    return 1 / (1 + spent / branch.length / HALVING_PAGES);
  }
}
