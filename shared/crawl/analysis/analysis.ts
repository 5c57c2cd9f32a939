import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../errors.ts';
import { type Document, PageLimitError, parseHtml } from '../../page/dom/dom.ts';
import { extractForms } from '../../page/forms/forms.ts';
import { detectLanguage } from '../../page/language/language.ts';
import { tokenize } from '../../page/language/tokens.ts';
import type { PageAreas } from '../../page/layout/areas.ts';
import { domAreas } from '../../page/layout/dom-areas.ts';
import { cookPage } from '../../page/main-text/cook.ts';
import { extractLinks, type Link } from '../../page/metadata/links.ts';
import { readMetadata } from '../../page/metadata/metadata.ts';
import { isBlockPage, looksMissing } from '../../page/metadata/verdicts.ts';
import { encodeContent, type PageContent } from '../../schema/pack.ts';
import { layOutPage } from '../../templates/page-layout.ts';
import { skeletonHash } from '../../templates/path-set.ts';
import { needsScripts } from '../../templates/script-need.ts';
import type { Template } from '../../templates/template.ts';
import { robotsDirectives } from '../../web/robots/directives.ts';
import { normalizeUrl } from '../../web/urls.ts';
import { payloadDigest } from '../../web/warc/warc.ts';
import type { Analysis, AnalysisTask, PageFacts, SharedTemplate } from './analysis-task.ts';
import { type PageSource, readSource } from './page-source.ts';

const parsedTemplates = new LRUCache<string, Template>({ maxSize: 32 << 20 });

/** Decode, parse, look the template up, and read text, tokens, links and forms. No I/O. */
export async function analysePage(task: AnalysisTask): Promise<Analysis> {
  try {
    const source = await readSource(task.exchange, task.settings);
    return source.kind === 'refused' ? source : await analyseSource(task, source);
  } catch (error) {
    // A broken installation is no page's fault.
    if ((error as NodeJS.ErrnoException).code?.includes?.('MODULE_NOT_FOUND')) throw error;
    const outcome =
      error instanceof PageLimitError || error instanceof RangeError ? 'too_complex' : 'unreadable';
    return { kind: 'refused', outcome, detail: messageOf(error) };
  }
}

async function analyseSource(task: AnalysisTask, source: PageSource): Promise<Analysis> {
  const { exchange, settings, rendering, scripted } = task;
  const html = scripted ?? source.html;
  const dom = parseHtml(html);
  const read = (areas: PageAreas): ReturnType<typeof readPage> => readPage(task, source, dom, areas);

  const mayRunScripts = source.isHtml && scripted === undefined && settings.js !== 'never';
  if (mayRunScripts && (settings.js === 'always' || needsScripts(dom))) {
    return {
      kind: 'needs-scripts',
      facts: (await read(domAreas(dom))).facts,
      html,
      skeleton: skeletonHash(dom),
    };
  }
  const layout = layOutPage({
    url: exchange.url,
    dom,
    templates: task.templates.map(parseTemplate),
    settings: source.isHtml ? settings : { ...settings, render: 'never' },
    rendering,
  });
  const { lookup } = layout;
  if (layout.kind === 'render') {
    // The facts come first, so that a page that will not be kept costs no render.
    const { facts } = await read(domAreas(dom));
    return { kind: 'needs-render', facts, lookup, html, stylesheets: layout.stylesheets };
  }
  const { facts, content } = await read(layout.areas);
  return {
    kind: 'page',
    facts,
    lookup,
    founded: layout.founded,
    content: encodeContent({ ...content, tokens: await tokenize(content.cooked.text, content.language) }),
    head: {
      bytes: source.bytes.length,
      contentDigest: payloadDigest(source.bytes),
      layout: layout.layout,
      layoutDetail: source.isHtml ? layout.detail : 'not HTML',
      templateId: layout.templateId,
      auditAgreement: layout.audit?.agreement,
    },
  };
}

async function readPage(
  { exchange, scripted, observe }: AnalysisTask,
  source: PageSource,
  dom: Document,
  areas: PageAreas,
): Promise<{ facts: PageFacts; content: Omit<PageContent, 'tokens'> }> {
  const { url, status, headers } = exchange;
  const html = scripted ?? source.text;
  const metadata = readMetadata(dom, url);
  const cooked = cookPage(dom, areas, url);
  const [{ title }, { text }] = [metadata, cooked];
  const language = await detectLanguage(text, metadata.declaredLanguage);
  const links = normalizeLinks(extractLinks(dom, url, source.charset, { nearby: observe }));
  const forms = extractForms(dom, url);
  const { noindex, nofollow, optOuts } = robotsDirectives(exchange, metadata.metas);
  const followed = nofollow ? [] : links.filter((link) => !link.nofollow);
  const words = `${title}\n${text}`;
  return {
    content: { html, charset: source.charset, language, metadata, cooked, links, areas: areas.areas, forms },
    facts: {
      textDigest: shortDigest(words),
      wordingDigest: shortDigest(words.replace(/\d+/g, '')),
      textLength: text.length,
      language,
      follow: [...new Set(followed.map((link) => link.url))],
      noindex,
      optOuts,
      liftsReservation: !robotsDirectives(exchange, metadata.metas, true).optOuts.includes('tdm'),
      blocked: isBlockPage({ status, headers, html, title, text }),
      missing: looksMissing({ title, text }),
      observed: observe ? { title, language, text, links: followed, forms } : undefined,
    },
  };
}

function normalizeLinks(links: Link[]): Link[] {
  const normalized = new Map<string, string | undefined>();
  return links.flatMap((link) => {
    if (!normalized.has(link.url)) normalized.set(link.url, normalizeUrl(link.url));
    const url = normalized.get(link.url);
    return url === undefined ? [] : { ...link, url };
  });
}

function parseTemplate({ key, json }: SharedTemplate): Template {
  const template: Template = parsedTemplates.get(key) ?? JSON.parse(Buffer.from(json).toString());
  parsedTemplates.set(key, template, { size: json.length });
  return template;
}

function shortDigest(text: string): string {
  return hash('sha1', text, 'base64url').slice(0, 16);
}
