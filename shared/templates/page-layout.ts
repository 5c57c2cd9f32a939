import type { RenderResult } from '../browser/renderer.ts';
import type { Document } from '../page/dom/dom.ts';
import type { PageAreas } from '../page/layout/areas.ts';
import { outlineAreas } from '../page/layout/dom-areas.ts';
import { type Outline, outlineOf } from '../page/layout/outline.ts';
import { readView } from '../page/layout/page-areas.ts';
import { renderedView } from '../page/layout/rendered-view.ts';
import type { View } from '../page/layout/view.ts';
import { agreement, isAudited, MIN_AGREEMENT } from './audit.ts';
import { keysOf } from './element-keys.ts';
import { type Founder, mappingOf } from './founding.ts';
import { inlineRulesOf } from './inline-rules.ts';
import { ANY_RANK, type Candidate, candidatesFor, type Lookup } from './lookup.ts';
import { mapTemplate } from './mapping.ts';
import { shortHash, signatureOf } from './path-set.ts';
import { type StyledPage, withInlineRules } from './restyling.ts';
import { keepStrikes, struckElements } from './struck-elements.ts';
import { pageStyles } from './stylesheets.ts';
import { TEMPLATE_VERSION, type Template } from './template.ts';
import { isDecoration } from './visibility.ts';

export { type Lookup, lookupHolds } from './lookup.ts';

export interface LayoutSettings {
  render: 'miss' | 'always' | 'never';
  coherence: number;
  auditPercent: number;
  maxTemplatesPerSite: number;
}

export interface LayoutInput {
  url: string;
  dom: Document;
  /** The site's, in founding order. */
  templates: readonly Template[];
  settings: LayoutSettings;
  /** The answer to an earlier call that asked for a render. A budget that forbids one gives `failed`. */
  rendering?: RenderResult;
  /** The stylesheets of a render that was made before any call. It counts only if they are the page's. */
  renderedWith?: string[];
}

export interface RenderNeed {
  kind: 'render';
  reason: 'miss' | 'audit' | 'always';
  stylesheets: string[];
  lookup: Lookup;
}

export interface PageLayout {
  kind: 'done';
  layout: 'rendered' | 'cached' | 'dom';
  /** Why the page took the DOM-only path. */
  detail?: string;
  templateId?: string;
  areas: PageAreas;
  founded?: Template;
  audit?: { agreement: number };
  lookup: Lookup;
}

type Hit = Candidate & { view: View };

const MAX_RENDERED_NODES = 200_000;
const TOO_LARGE: RenderResult = { kind: 'failed', reason: `the page has over ${MAX_RENDERED_NODES} nodes` };

/** Finds a page's areas through its site's templates, or asks for a render and is called again with it. */
export function layOutPage(input: LayoutInput): RenderNeed | PageLayout {
  const { url, dom, templates, settings } = input;
  const { coherence } = settings;
  const outline = outlineOf(dom);
  if (settings.render === 'never') return domOnly(outline, 'rendering is off', { coherence, rank: ANY_RANK });

  const page = describePage(outline, dom, url);
  const hit = findHit(page, coherence, templates);
  const reason = reasonToRender(input, hit);
  const room = Math.max(0, settings.maxTemplatesPerSite - templates.length);
  const lookup = {
    signature: page.signature,
    coherence,
    rank: hit?.rank ?? ANY_RANK,
    ...(reason && { room }),
  };

  if (reason === 'miss' && room === 0)
    return domOnly(outline, 'the site has reached its limit of templates', lookup);
  const rendering = outline.length > MAX_RENDERED_NODES ? TOO_LARGE : renderingOf(input, page);
  if (reason && !rendering) return { kind: 'render', reason, stylesheets: page.stylesheets, lookup };
  if (reason && rendering?.kind === 'boxes') {
    const view = renderedView(outline, rendering.boxes, coherence);
    const { rules: all = [], containers = [] } = rendering.boxes;
    const rules = all.filter((rule) => !isDecoration(rule));
    const strikes = keepStrikes(all, outline, page.keys);
    const founder = { ...page, view, reading: readView(outline, view), rules, containers, strikes };
    founder.reading.areas.struck = struckElements(strikes, outline, page.keys);
    return fromRender(input, founder, hit, lookup);
  }
  if (!hit) return domOnly(outline, rendering?.kind === 'failed' ? rendering.reason : '', lookup);
  const { areas } = readView(outline, hit.view);
  areas.struck = struckElements(hit.template.strikes ?? [], outline, page.keys);
  return { kind: 'done', layout: 'cached', templateId: hit.template.id, areas, lookup };
}

function renderingOf({ rendering, renderedWith }: LayoutInput, page: StyledPage): RenderResult | undefined {
  return !renderedWith || renderedWith.join() === page.stylesheets.join() ? rendering : undefined;
}

function describePage(outline: Outline, dom: Document, url: string): StyledPage {
  const keys = keysOf(outline);
  const styles = pageStyles(dom, url);
  const inlineRules = styles.inline.flatMap(inlineRulesOf);
  return {
    outline,
    keys,
    inlineRules,
    stylesheets: styles.urls,
    signature: signatureOf(outline, keys, styles),
  };
}

function findHit(page: StyledPage, coherence: number, templates: readonly Template[]): Hit | undefined {
  for (const candidate of candidatesFor(page.signature, coherence, templates)) {
    const view = mapTemplate(candidate.template, page);
    if (view) return { ...candidate, view };
  }
  return undefined;
}

function reasonToRender(
  { url, settings }: LayoutInput,
  hit: Hit | undefined,
): RenderNeed['reason'] | undefined {
  if (settings.render === 'always') return 'always';
  if (!hit) return 'miss';
  return isAudited(url, settings.auditPercent) ? 'audit' : undefined;
}

/** A miss founds a template, and so does an audit that its template fails: that is a split. */
function fromRender(
  input: LayoutInput,
  page: StyledPage & Founder,
  hit: Hit | undefined,
  lookup: Lookup,
): PageLayout {
  const { outline, reading } = page;
  const audit =
    hit && isAudited(input.url, input.settings.auditPercent)
      ? { agreement: agreement(outline, reading, readView(outline, hit.view)) }
      : undefined;
  const isNew = !hit || (audit !== undefined && audit.agreement < MIN_AGREEMENT);
  const founded = isNew && lookup.room ? found(input, page) : undefined;
  const templateId = (founded ?? hit?.template)?.id;
  return { kind: 'done', layout: 'rendered', templateId, areas: reading.areas, founded, audit, lookup };
}

function found({ url, settings, templates }: LayoutInput, page: StyledPage & Founder): Template {
  const mapping = mappingOf(page);
  // An inherited template may have had the same founder.
  let id = shortHash(`${url} ${page.signature.hash}`);
  while (templates.some((template) => template.id === id)) id = shortHash(id);
  const { stylesheets, signature } = page;
  return {
    version: TEMPLATE_VERSION,
    id,
    ...signature,
    stylesheets,
    coherence: settings.coherence,
    ...mapping,
    ...withInlineRules(mapping.rules, page.inlineRules),
  };
}

function domOnly(outline: Outline, detail: string, lookup: Lookup): PageLayout {
  return { kind: 'done', layout: 'dom', detail, areas: outlineAreas(outline), lookup };
}
