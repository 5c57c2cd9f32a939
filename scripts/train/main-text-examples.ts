import { type Claims, claimsOf } from '../../shared/page/main-text/features/page-claims.ts';
import { PAGE_KINDS, type PageKind } from '../../shared/page/main-text/features/page-kind.ts';
import { type PageBlocks, readBlocks, visibleText } from '../../shared/page/text/blocks.ts';
import { readShapes, type Shapes } from '../../shared/page/text/structure.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import type { LayoutSettings, PageLayout } from '../../shared/templates/page-layout.ts';
import type { Template } from '../../shared/templates/template.ts';
import { BENCHMARKS, benchmarkPages } from '../labelled/benchmarks.ts';
import { type LabelledPage, sitePages } from '../labelled/labelled-pages.ts';
import type { SavedRenders } from '../labelled/saved-pages.ts';
import { samplePaths } from '../labelled/saved-pages.ts';
import { HELD_OUT_SITES, type Site, trainingSites } from '../labelled/sites.ts';
import { labelBlocks } from './main-text-labels.ts';

const SITE_SAMPLE = { pages: 70, maxCharacters: 250_000 };

type RenderMode = LayoutSettings['render'];

/** A page on one layout path, with the share of each block that is main text. */
export interface Example {
  set: string;
  url: string;
  domain: string;
  render: RenderMode;
  /** The kind of page, where it is known. */
  kind: PageKind | undefined;
  truth: string;
  claims: Claims;
  pageBlocks: PageBlocks;
  shapes: Shapes;
  labels: Float32Array;
}

function exampleOf(set: string, page: LabelledPage, render: RenderMode, { areas }: PageLayout): Example {
  const { url, domain, dom, truth = '' } = page;
  const { pageBlocks, elements } = readBlocks(dom, areas);
  const texts = pageBlocks.blocks.map(({ text, runs }) => visibleText(text, runs));
  const shapes = readShapes(pageBlocks, elements);
  // A copy lets go of the page's source, which slices of it would keep in memory.
  return structuredClone({
    set,
    url,
    domain,
    render,
    kind: PAGE_KINDS.find((kind) => kind === page.kind),
    truth,
    claims: claimsOf(dom, url),
    pageBlocks,
    shapes,
    labels: labelBlocks(texts, truth),
  });
}

async function trainingPages(site: Site): Promise<AsyncIterable<LabelledPage>> {
  const paths = await samplePaths(site.root, SITE_SAMPLE.pages);
  return sitePages(site, [...new Set([...(site.start ? [site.start] : []), ...paths])]);
}

/** The pages to train on, as one layout path sees them. */
export async function* readExamples(
  data: string,
  renders: SavedRenders,
  render: RenderMode,
): AsyncGenerator<Example> {
  const settings = settingsSchema.parse({ render });
  for (const site of trainingSites(data)) {
    const templates: Template[] = [];
    for await (const page of await trainingPages(site)) {
      if (page.truth === undefined || page.html.length > SITE_SAMPLE.maxCharacters) continue;
      yield exampleOf('sites', page, render, await renders.layOut(page, templates, settings));
    }
  }
  // The benchmarks' pages come without their stylesheets, so a render would add little.
  for (const set of render === 'never' ? BENCHMARKS : []) {
    for (const page of benchmarkPages(data, set)) {
      if (HELD_OUT_SITES.includes(page.domain)) continue;
      yield exampleOf(set, page, render, await renders.layOut(page, [], settings));
    }
  }
}
