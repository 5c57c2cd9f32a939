import { type ExtractorEvidence, learnExtractors } from '../../page/extractors/extraction.ts';
import { EVIDENCE_PAGES, gatherEvidence, type SiteEvidence } from '../../page/main-text/site-evidence.ts';
import type { DocumentHead, StoredContent } from '../../schema/pack.ts';

/** A site's sample is this many of its documents: the first that were crawled. */
export const SAMPLE_PAGES: number = EVIDENCE_PAGES;

/** Its spread sample is this many, taken in turn from each template and depth of path. */
export const SPREAD_SAMPLE_PAGES = 240;

export interface PackedPage {
  head: DocumentHead;
  content: StoredContent;
}

/** What a site's sample says about all of its pages. */
export interface SiteKnowledge {
  evidence: SiteEvidence;
  extractors: ExtractorEvidence;
}

/** Each call of a sample decodes the pages anew, one at a time, so that they are never all in memory. */
export function learnSite(
  pages: number,
  sample: () => IteratorObject<PackedPage>,
  spreadSample: () => IteratorObject<PackedPage>,
): SiteKnowledge {
  return {
    evidence: gatherEvidence(
      // Nothing recurs in a site of one page.
      pages > 1
        ? sample().map(({ head, content }) => ({ cooked: content.cooked, templateId: head.templateId }))
        : [],
    ),
    extractors: learnExtractors(() =>
      spreadSample().map(({ head: { url, templateId }, content: { extracted } }) => ({
        url,
        templateId,
        extracted,
      })),
    ),
  };
}
