import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type AnyNode, isTag } from 'domhandler';
import { areaAt, type PageAreas } from '../../shared/page/layout/areas.ts';
import { outlineOf, TEXT } from '../../shared/page/layout/outline.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import type { Template } from '../../shared/templates/template.ts';
import { readSavedPage, type SavedPage, SavedRenders, samplePaths } from '../labelled/saved-pages.ts';
import { readSites } from '../labelled/sites.ts';

export interface SavedSite {
  name: string;
  root: string;
}

/** Characters that a fresh render gives a role, or hides, and those of them on which the hit agrees. */
type Tally = Map<string, { characters: number; agreed: number }>;

const MAX_PAGES = 500;
const HIDDEN = 'hidden';

async function savedSites(data: string): Promise<SavedSite[]> {
  const shops = (await readdir(join(data, 'swde-sample'))).filter((name) => name.includes('-')).sort();
  return [...readSites(data), ...shops.map((name) => ({ name, root: join(data, 'swde-sample', name) }))];
}

/** Cache hits with the default settings, and how each hit compares with a fresh render of the same page. */
export async function evaluateCache(data: string): Promise<string> {
  const renders = new SavedRenders();
  const rows = [
    '| Site | Pages | Templates | Hits | Text with the same role | Averaged per role | Worst role |',
    '| --- | --- | --- | --- | --- | --- | --- |',
  ];
  try {
    for (const site of await savedSites(data)) {
      rows.push(await evaluateSite(site, renders));
    }
  } finally {
    await renders.close();
  }
  return rows.join('\n');
}

async function evaluateSite({ name, root }: SavedSite, renders: SavedRenders): Promise<string> {
  const settings = settingsSchema.parse({});
  const paths = await samplePaths(root, MAX_PAGES);
  const templates: Template[] = [];
  const tally: Tally = new Map();
  let hits = 0;
  for (const path of paths) {
    const page = await readSavedPage(root, path);
    const result = await renders.layOut(page, templates, settings);
    if (result.layout !== 'cached') {
      // An audited page found its template too, unless the audit split it.
      if (result.audit && !result.founded) hits++;
      continue;
    }
    hits++;

    const fresh = await renders.layOut(page, [], settings);
    if (fresh.layout === 'rendered') compare(page, result.areas, fresh.areas, tally);
  }
  const roles = [...tally].filter(([role]) => role !== HIDDEN);
  const shares = roles.map(([role, { characters, agreed }]) => ({ role, share: agreed / characters }));
  const worst = shares.toSorted((a, b) => a.share - b.share)[0];
  const overall =
    sum(roles.map(([, { agreed }]) => agreed)) / sum([...tally.values()].map((one) => one.characters));
  const perRole = sum(shares.map(({ share }) => share)) / shares.length;
  const figures = [hits / paths.length, overall, perRole].map(percent).join(' | ');
  return `| ${name} | ${paths.length} | ${templates.length} | ${figures} | ${worst?.role} ${percent(worst?.share ?? 0)} |`;
}

/** Text that both hide is left out. Text that only one hides counts against the hit. */
function compare(page: SavedPage, cached: PageAreas, fresh: PageAreas, tally: Tally): void {
  for (const { name, dom, characters } of outlineOf(page.dom)) {
    if (name !== TEXT) continue;
    const [found, expected] = [verdict(cached, dom), verdict(fresh, dom)];
    if (found === HIDDEN && expected === HIDDEN) continue;
    const counts = tally.get(expected) ?? { characters: 0, agreed: 0 };
    counts.characters += characters;
    if (found === expected) counts.agreed += characters;
    tally.set(expected, counts);
  }
}

export function verdict(areas: PageAreas, text: AnyNode): string {
  for (let node = text.parent; node; node = node.parent)
    if (isTag(node) && areas.hidden.has(node)) return HIDDEN;
  return areaAt(areas, text).role;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
