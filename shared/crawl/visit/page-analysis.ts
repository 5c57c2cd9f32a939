/** Takes a page through its analysis, with the scripts and the render that it turns out to need. */
import type { RenderResult } from '../../browser/renderer.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { lookupHolds } from '../../templates/page-layout.ts';
import type { AnalysedPage, Analysis, AnalysisTask, PageFacts } from '../analysis/analysis-task.ts';
import { type Capture, FIELDS } from '../analysis/capture.ts';
import type { Entry } from '../lane-state/mail.ts';
import type { Refusal } from './polite-fetch.ts';
import { noteScripts, type Rendered, renderPage, runScripts } from './rendering.ts';
import { judgePage } from './verdict.ts';
import type { OpenSite } from './visit.ts';

/** Made with the templates known at the time, which earlier pages may yet add to. */
export interface EarlyAnalysis {
  analysis: Promise<Analysis>;
  /** How many templates the site had founded in this turn; absent if it had not loaded any yet. */
  founded?: number;
}

export interface AnalysedDocument {
  kind: 'document';
  page: AnalysedPage;
  optOuts: string[];
  rendered?: Rendered;
  scripted?: string;
  scriptFailure?: string;
}

type Extras = Pick<AnalysisTask, 'scripted' | 'rendering'> & { noScripts?: boolean; scriptFailure?: string };

export function analyseAhead(open: OpenSite, capture: Capture): EarlyAnalysis {
  const analysis = analyse(open, capture, {});
  // Its failure is met when the page is settled.
  analysis.catch(() => undefined);
  return { analysis, founded: open.templates.isLoaded ? open.templates.founded.length : undefined };
}

export async function finishAnalysis(
  open: OpenSite,
  entry: Entry,
  capture: Capture,
  early: EarlyAnalysis,
): Promise<AnalysedDocument | { kind: 'refused'; refusal: Refusal; facts?: PageFacts }> {
  const { templates } = open;
  const extras: Extras = {};
  let rendered: Rendered | undefined;
  let analysis = await early.analysis;
  for (let isEarly = true; ; isEarly = false) {
    if (analysis.kind === 'refused') return { kind: 'refused', refusal: analysis };
    const { facts } = analysis;
    // A block page's scripts are a way round the block, so they never run.
    if (analysis.kind === 'needs-scripts' && !facts.blocked && capture.exchange.status < 300) {
      const { html, failure, isNew } = await scriptedDom(open, capture, analysis);
      Object.assign(extras, { scripted: html, scriptFailure: failure, noScripts: true });
      const { skeleton } = analysis;
      analysis = await analyse(open, capture, extras);
      if (isNew)
        noteScripts(open, skeleton, 'facts' in analysis && analysis.facts.textLength > facts.textLength);
      continue;
    } else {
      extras.noScripts = true;
      const verdict = await judgePage(open, entry, capture, facts);
      if ('outcome' in verdict) return { kind: 'refused', refusal: verdict, facts };
      await templates.load();
      const holds =
        !isEarly ||
        (early.founded === undefined
          ? templates.all.length === 0
          : 'lookup' in analysis && lookupHolds(analysis.lookup, templates.founded.slice(early.founded)));
      if (holds && analysis.kind === 'page')
        return { kind: 'document', page: analysis, ...verdict, rendered, ...extras };
      if (holds && analysis.kind === 'needs-render') {
        rendered = replayedFailure(capture) ?? (await renderPage(open, capture.exchange.url, analysis));
        extras.rendering = rendered.result;
      }
    }
    analysis = await analyse(open, capture, extras);
  }
}

function analyse(
  { turn, templates }: OpenSite,
  { exchange, fields }: Capture,
  extras: Extras,
): Promise<Analysis> {
  const { render, coherence, auditPercent, maxTemplatesPerSite, maxBodyBytes, office } = turn.settings;
  const replayed = fields[FIELDS.scripted] ? 'always' : 'never';
  const wanted = render === 'never' && turn.settings.js === 'auto' ? 'never' : turn.settings.js;
  const js = extras.noScripts ? 'never' : turn.offline ? replayed : wanted;
  return turn.task.platform.analyser.analyse({
    exchange,
    settings: { render, js, coherence, auditPercent, maxTemplatesPerSite, maxBodyBytes, office },
    templates: templates.all,
    scripted: extras.scripted,
    rendering: extras.rendering,
    observe: turn.policy !== undefined,
  });
}

async function scriptedDom(
  open: OpenSite,
  { exchange }: Capture,
  page: Extract<Analysis, { kind: 'needs-scripts' }>,
): Promise<{ html?: string; failure?: string; isNew: boolean }> {
  const { table, output, offline } = open.turn;
  // From an archive, or from a turn that ran the scripts and then had to postpone the page.
  const key = `dom ${exchange.url}`;
  const stored = await table.get<Locator | { failure?: string }>(key);
  if (stored && 'key' in stored) return { html: await output.attached<string>(stored), isNew: false };
  if (stored || offline) return { ...stored, isNew: false };
  const result = await runScripts(open, exchange.url, page);
  if (result?.kind === 'dom') {
    table.set(key, output.attach(result.html));
    return { html: result.html, isNew: true };
  }
  table.set(key, { failure: result?.reason });
  return { failure: result?.reason, isNew: true };
}

function replayedFailure({ fields }: Capture): Rendered | undefined {
  const reason = fields[FIELDS.renderFailure];
  const result: RenderResult | undefined = reason
    ? { kind: 'failed', reason: decodeURIComponent(reason) }
    : undefined;
  return result && { result, stylesheets: {} };
}
