import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { cookPage } from '../../shared/page/main-text/cook.ts';
import { finishPage } from '../../shared/page/main-text/main-text.ts';
import type { Model } from '../../shared/page/main-text/model.ts';
import { EVIDENCE_PAGES, gatherEvidence } from '../../shared/page/main-text/site-evidence.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import type { LayoutSettings } from '../../shared/templates/page-layout.ts';
import type { Template } from '../../shared/templates/template.ts';
import type { LabelledPage } from '../labelled/labelled-pages.ts';
import type { SavedRenders } from '../labelled/saved-pages.ts';

export interface Extraction extends Pick<LabelledPage, 'url' | 'kind' | 'truth'> {
  text: string;
  /** The line that `text` opens with, where the extractor sets the headline there. */
  headline?: string;
  foundKind?: string;
}

/** Finds the main text of each page of one site, which may be a single page. */
export type Extractor = (site: AsyncIterable<LabelledPage> | LabelledPage[]) => Promise<Extraction[]>;

/** The steps of a crawl and of its publishing. `modelFor` gives a model that was not trained on the domain. */
export function sitefold(
  render: LayoutSettings['render'],
  renders: SavedRenders,
  modelFor: (domain: string) => Model,
): Extractor {
  const settings = settingsSchema.parse({ render });
  return async (site) => {
    const templates: Template[] = [];
    const pages = await Array.fromAsync(site, async (page) => {
      const { areas, templateId } = await renders.layOut(page, templates, settings);
      const { dom, url, domain, kind, truth } = page;
      const model = modelFor(domain);
      return { cooked: cookPage(dom, areas, url, model), templateId, model, url, kind, truth };
    });
    const evidence = gatherEvidence(pages.slice(0, EVIDENCE_PAGES));
    return pages.map(({ cooked, templateId, model, ...label }) => {
      const { mainText, headline } = finishPage(cooked, { evidence, templateId }, model);
      return { ...label, text: mainText, headline, foundKind: cooked.kind };
    });
  };
}

function readableText(html: string): string {
  try {
    return textOf(parseHtml(new Readability(parseHTML(html).document).parse()?.content ?? ''));
  } catch {
    // It throws on a few pages, and has then found nothing.
    return '';
  }
}

export const readability: Extractor = (site) =>
  Array.fromAsync(site, ({ html, url, kind, truth }) => ({ text: readableText(html), url, kind, truth }));
