import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { skimMarkup } from '../../browser/render/layout-markup.ts';
import { messageOf } from '../../errors.ts';
import { PageLimitError, parsePage } from '../../page/dom/dom.ts';
import { extractPage } from '../../page/extractors/extraction.ts';
import type { Extractor } from '../../page/extractors/extractor.ts';
import { Page } from '../../page/extractors/page.ts';
import { detectLanguage } from '../../page/language/language.ts';
import { tokenize } from '../../page/language/tokens.ts';
import { domAreas } from '../../page/layout/dom-areas.ts';
import {
  hideExcepted,
  type Selection,
  selectContent,
  WHOLE_DOCUMENT,
} from '../../page/main-text/content-selectors.ts';
import { cookBlocks } from '../../page/main-text/cook.ts';
import { ModelMismatchError } from '../../page/main-text/features/forest.ts';
import { readPassages } from '../../page/main-text/passages.ts';
import { extractLinks } from '../../page/metadata/links.ts';
import { readMetadata } from '../../page/metadata/metadata.ts';
import { encodeContent, type PageContent } from '../../schema/pack.ts';
import { collectIfGrown } from '../../storage/heap.ts';
import { layOutPage } from '../../templates/page-layout.ts';
import { skeletonHash } from '../../templates/path-set.ts';
import { awaitsScripts, needsScripts } from '../../templates/script-need.ts';
import type { Template } from '../../templates/template.ts';
import { headerValues } from '../../web/http/exchange.ts';
import { linkTarget } from '../../web/http/link-header.ts';
import { robotsDirectives } from '../../web/robots/directives.ts';
import { normalizeUrl } from '../../web/urls.ts';
import { payloadDigest } from '../../web/warc/warc.ts';
import { accessFacts } from './access-facts.ts';
import type { Analysis, AnalysisTask, PageFacts, SharedTemplate } from './analysis-task.ts';
import { cleanLinks, relatedLinks } from './link-urls.ts';
import { type PageSource, readSource } from './page-source.ts';
import { searchFacts } from './search-facts.ts';
import { skimPage } from './skim.ts';

const parsedTemplates = new LRUCache<string, Template>({ maxSize: 8 << 20 });

/** Decode, parse, look the template up, read text, tokens and links, and run the extractors. No I/O. */
export async function analysePage(
  task: AnalysisTask,
  extractors: readonly Extractor[] = [],
): Promise<Analysis> {
  try {
    const source = await readSource(task.exchange, task.settings);
    if (source.kind === 'refused') return source;
    const skimmed = task.maySkim && source.isHtml ? skimPage(task.exchange, source.html) : undefined;
    return skimmed ?? (await analyseSource(task, source, extractors));
  } catch (error) {
    // A broken installation is no page's fault.
    if ((error as NodeJS.ErrnoException).code?.includes?.('MODULE_NOT_FOUND')) throw error;
    if (error instanceof ModelMismatchError) throw error;
    const outcome =
      error instanceof PageLimitError || error instanceof RangeError ? 'too_complex' : 'unreadable';
    return { kind: 'refused', outcome, detail: messageOf(error) };
  } finally {
    collectIfGrown();
  }
}

async function analyseSource(
  task: AnalysisTask,
  source: PageSource,
  extractors: readonly Extractor[],
): Promise<Analysis> {
  const { exchange, settings, rendering, skimmedStylesheets, scripted } = task;
  const { dom, html } = parsePage(scripted ?? source.html);
  const normalized = source.isHtml ? html : source.text;
  const factsBeforeLayout = async (): Promise<PageFacts> =>
    (await readPage(task, { ...source, text: normalized }, new Page(exchange.url, dom, domAreas(dom)))).facts;

  const mayRunScripts = source.isHtml && scripted === undefined && settings.js !== 'never';
  if (mayRunScripts && (settings.js === 'always' || needsScripts(dom))) {
    return {
      kind: 'needs-scripts',
      facts: await factsBeforeLayout(),
      html,
      skeleton: skeletonHash(dom),
      awaitsScripts: awaitsScripts(dom),
    };
  }
  const layout = layOutPage({
    url: exchange.url,
    dom,
    templates: task.templates.map(parseTemplate),
    settings: source.isHtml ? settings : { ...settings, render: 'never' },
    // A page that was skimmed was rendered from its own markup.
    rendering: skimmedStylesheets && html !== source.html ? undefined : rendering,
    renderedWith: skimmedStylesheets,
  });
  const { lookup } = layout;
  if (layout.kind === 'render') {
    // The facts come first, so that a page that will not be kept costs no render.
    const facts = await factsBeforeLayout();
    return {
      kind: 'needs-render',
      facts,
      lookup,
      html: skimMarkup(html).html,
      stylesheets: layout.stylesheets,
    };
  }
  const selection = selectContent(source.isHtml ? settings.selectors : WHOLE_DOCUMENT, dom, exchange.url);
  const page = new Page(exchange.url, dom, hideExcepted(layout.areas, selection));
  const { facts, content } = await readPage(task, { ...source, text: normalized }, page, selection);
  const tokens = await tokenize(content.cooked.text, content.language);
  return {
    kind: 'page',
    facts,
    lookup,
    founded: layout.founded,
    content: encodeContent({ ...content, tokens, extracted: await extractPage(page, extractors) }),
    head: {
      bytes: source.bytes.length,
      // Every route of a scripted site has the same bytes.
      contentDigest: payloadDigest(scripted === undefined ? source.bytes : Buffer.from(scripted)),
      layout: layout.layout,
      layoutDetail: source.isHtml ? layout.detail : 'not HTML',
      templateId: layout.templateId,
      auditAgreement: layout.audit?.agreement,
    },
  };
}

async function readPage(
  task: AnalysisTask,
  source: PageSource,
  page: Page,
  selection?: Selection,
): Promise<{ facts: PageFacts; content: Omit<PageContent, 'tokens' | 'extracted'> }> {
  const { exchange, observe, isLoggedIn } = task;
  const { url } = exchange;
  const { dom } = page;
  const html = source.text;
  const metadata = readMetadata(dom, url);
  metadata.canonicalUrl ??= normalizeUrl(
    linkTarget(headerValues(exchange, 'link').join(), 'canonical', url) ?? '',
  );
  const cooked = cookBlocks(page, selection);
  const [{ title }, { text }] = [metadata, cooked];
  const language = await detectLanguage(text, metadata.declaredLanguage);
  const links = cleanLinks(
    extractLinks(dom, url, source.charset, { nearby: observe, labels: isLoggedIn }),
    url,
  );
  const { noindex, nofollow, optOuts } = robotsDirectives(exchange, metadata.metas);
  const followed = links.filter((link) => !link.nofollow);
  const leadsTo = [
    ...new Set([...followed, ...relatedLinks(exchange, dom, source.charset)].map((link) => link.url)),
  ];
  return {
    content: { html, charset: source.charset, language, metadata, cooked, links },
    facts: {
      textDigest: shortDigest(`${title}\n${text}`),
      passages: readPassages(page.pageBlocks.blocks, cooked.blocks.odds, title, url),
      canonical: metadata.canonicalUrl && normalizeUrl(metadata.canonicalUrl),
      textLength: text.length,
      language,
      follow: nofollow ? [] : leadsTo,
      barred: nofollow ? leadsTo : [],
      noindex,
      nofollow,
      optOuts,
      liftsReservation: !robotsDirectives(exchange, metadata.metas, true).optOuts.includes('tdm'),
      ...accessFacts(task, { dom, html, title, text, links }),
      observed: observe
        ? {
            title,
            language,
            text,
            links: nofollow ? [] : followed,
            ...searchFacts({ dom, url, charset: source.charset }, task),
          }
        : undefined,
    },
  };
}

function parseTemplate({ key, json }: SharedTemplate): Template {
  const template: Template = parsedTemplates.get(key) ?? JSON.parse(Buffer.from(json).toString());
  parsedTemplates.set(key, template, { size: json.length });
  return template;
}

function shortDigest(text: string): string {
  return hash('sha1', text, 'base64url').slice(0, 16);
}
