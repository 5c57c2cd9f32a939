/** Takes a page through its analysis, with the scripts and the render that it turns out to need. */
import type { ScriptedPage } from '../../browser/renderer.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { keysOf } from '../../storage/keyed-memory.ts';
import { lookupHolds } from '../../templates/page-layout.ts';
import { isSuccess } from '../../web/http/exchange.ts';
import { normalizeUrl, withoutRoute } from '../../web/urls.ts';
import type {
  AnalysedPage,
  Analysis,
  AnalysisTask,
  PageFacts,
  SkimmedPage,
} from '../analysis/analysis-task.ts';
import { type Capture, FIELDS } from '../analysis/capture.ts';
import { scriptedDomKey } from '../sources/imported.ts';
import { sitewideOptOuts } from './judge.ts';
import type { OpenSite } from './open-site.ts';
import { noteScripts, type Rendered, renderPage, runScripts } from './rendering.ts';

/** Made with the templates known at the time, which earlier pages may yet add to. */
export interface EarlyAnalysis {
  analysis: Promise<Analysis>;
  /** How many templates the site had founded in this turn; absent if it had not loaded any yet. */
  founded?: number;
}

export interface AnalysedDocument {
  page: AnalysedPage;
  rendered?: Rendered;
  scripted?: string;
  scriptFailure?: string;
  isStillGrowing?: boolean;
}

/** `html` is absent when the scripts failed or were not worth running. */
interface ScriptRun extends Omit<ScriptedPage, 'kind' | 'html' | 'cookies'> {
  html?: string;
  failure?: string;
}

type ParsedAnalysis = Exclude<Analysis, SkimmedPage>;

/** After this many shells with status 404 that showed no page, and none that did, the status is believed. */
const MOST_MISSING_SHELLS = 20;

const failedScriptsKey = keysOf<Pick<ScriptRun, 'failure'>>('dom');
const scriptNotesKey = keysOf<ScriptRun>('script-notes');

/** `mayBeKept` is false for a response that is only read, and so is never worth a render. */
export function readAhead(open: OpenSite, capture: Capture, mayBeKept = true): EarlyAnalysis {
  const { templates } = open;
  const js = scriptModeOf(open, capture);
  const analysis = analyse(open, capture, js, {
    maySkim: mayBeKept && js !== 'always' && rendersFirst(open),
  });
  // Its failure is met when the page is settled.
  analysis.catch(() => undefined);
  return { analysis, founded: templates.isLoaded ? templates.founded.length : undefined };
}

function scriptModeOf({ turn }: OpenSite, capture: Capture): AnalysisTask['settings']['js'] {
  const mode = turn.source.scriptMode(capture);
  const hasRoute = withoutRoute(capture.exchange.url) !== capture.exchange.url;
  return mode === 'auto' && hasRoute ? 'always' : mode;
}

/** Whether the site's next page is sure to be a miss, with no filter that is likely to refuse it. A site risks one render so. */
function rendersFirst({ turn: { settings }, site, scope, templates }: OpenSite): boolean {
  const isFiltered = settings.languages.length > 0 || settings.skipOptOuts || Boolean(scope.probe);
  const isNew = site.renders === 0 && site.documents === 0 && templates.all.length === 0;
  return settings.render !== 'never' && isNew && !isFiltered;
}

/** Finishes an early analysis in two steps, so that a page that will not be kept costs no render. */
export class PageAnalysis {
  /** Why the page is empty, when its scripts were forbidden or failed. */
  emptyShell?: Refusal;
  readonly #open: OpenSite;
  readonly #capture: Capture;
  #latest: EarlyAnalysis;
  #scripts: ScriptRun = {};
  /** The render that the latest analysis was made with. */
  #rendered: Rendered | undefined;

  constructor(open: OpenSite, capture: Capture, early: EarlyAnalysis) {
    this.#open = open;
    this.#capture = capture;
    this.#latest = early;
  }

  /** What the page says, once any scripts that it needs have run. */
  async read(): Promise<PageFacts | Refusal> {
    const early = await this.#latest.analysis;
    const first = early.kind === 'skimmed' ? await this.#readSkimmed(early) : early;
    if (first.kind === 'refused') return first;
    if (first.kind !== 'needs-scripts' || !this.#mayRunScripts(first.facts)) return first.facts;

    const earlier = await storedScriptRun(this.#open, this.#capture);
    const run = earlier ?? (await newScriptRun(this.#open, this.#capture, first));
    if ('outcome' in run) return run;
    this.#scripts = run;
    const { movedTo, disallowed } = this.#scripts;
    // A page that only loads itself again is waiting for something, such as a cookie.
    const target = movedTo === this.#capture.exchange.url ? undefined : movedTo;
    if (target) return { outcome: 'redirect', detail: target, target };
    const second = await this.#again('never');
    if (second.kind === 'refused') return second;
    const helped = second.facts.textDigest !== first.facts.textDigest;
    this.emptyShell = shellRefusal(this.#capture, run, first, second.facts);
    if (disallowed && !helped) this.#scripts = { ...run, failure: `robots.txt forbids ${disallowed}` };
    if (this.emptyShell) forgetScriptRun(this.#open, this.#capture);
    else if (!earlier) noteScripts(this.#open, first.skeleton, helped);
    return second.facts;
  }

  async #readSkimmed(page: SkimmedPage): Promise<ParsedAnalysis> {
    const js = scriptModeOf(this.#open, this.#capture);
    await this.#open.templates.load();
    if (!rendersFirst(this.#open)) return this.#again(js);
    // Asked for now, since a request that is postponed after the render would waste it.
    await sitewideOptOuts(this.#open, this.#capture);
    return this.#again(js, await this.#render(page), page.stylesheets);
  }

  /** Links that were on the page only while it was scrolled. */
  get passedLinks(): string[] {
    return this.#scripts.passedLinks?.flatMap((href) => normalizeUrl(href) ?? []) ?? [];
  }

  /** A block page's scripts are a way round the block, so they never run. A static host gives its shell with a 404. */
  #mayRunScripts({ blocked }: PageFacts): boolean {
    const { exchange } = this.#capture;
    const mayBeShell = exchange.status === 404 && (this.#open.site.missingShells ?? 0) < MOST_MISSING_SHELLS;
    return !blocked && (isSuccess(exchange) || mayBeShell);
  }

  /** The page with its areas, from a template, a render or the DOM alone. */
  async layOut(): Promise<AnalysedDocument | Refusal> {
    await this.#open.templates.load();
    let analysis = await this.#latest.analysis;
    if (!this.#holds(analysis)) analysis = await this.#again('never');
    if (analysis.kind === 'needs-render') analysis = await this.#again('never', await this.#render(analysis));
    if (analysis.kind === 'refused') return analysis;
    if (analysis.kind !== 'page')
      throw new Error(`The analysis of a rendered page ended as ${analysis.kind}.`);
    const { html: scripted, failure: scriptFailure, isStillGrowing } = this.#scripts;
    return { page: analysis, rendered: this.#rendered, scripted, scriptFailure, isStillGrowing };
  }

  /** Whether the templates that the site has gained since the analysis leave it as it is. */
  #holds(analysis: Analysis): boolean {
    const { templates } = this.#open;
    const { founded } = this.#latest;
    if (!('lookup' in analysis)) return false;
    if (founded === undefined) return templates.all.length === 0;
    return lookupHolds(analysis.lookup, templates.founded.slice(founded));
  }

  async #render(page: Pick<SkimmedPage, 'html' | 'stylesheets'>): Promise<Rendered> {
    return replayedFailure(this.#capture) ?? renderPage(this.#open, this.#capture.exchange.url, page);
  }

  #again(
    js: AnalysisTask['settings']['js'],
    rendered?: Rendered,
    skimmedStylesheets?: string[],
  ): Promise<ParsedAnalysis> {
    const { templates } = this.#open;
    const extras = { scripted: this.#scripts.html, rendering: rendered?.result, skimmedStylesheets };
    const analysis = analyse(this.#open, this.#capture, js, extras) as Promise<ParsedAnalysis>;
    this.#rendered = rendered;
    this.#latest = { analysis, founded: templates.isLoaded ? templates.founded.length : undefined };
    return analysis;
  }
}

function analyse(
  { turn, templates, session }: OpenSite,
  { exchange }: Capture,
  js: AnalysisTask['settings']['js'],
  extras?: Pick<AnalysisTask, 'scripted' | 'rendering' | 'maySkim' | 'skimmedStylesheets'>,
): Promise<Analysis> {
  const { render, coherence, auditPercent, maxTemplatesPerSite, maxBodyBytes, office, selectors } =
    turn.settings;
  return turn.task.platform.analyser.analyse({
    exchange,
    settings: { render, js, coherence, auditPercent, maxTemplatesPerSite, maxBodyBytes, office, selectors },
    templates: templates.all,
    observe: turn.policy !== undefined,
    observeResults: turn.settings.discovery?.harvest,
    isLoggedIn: session.credential !== undefined,
    ...extras,
  });
}

/** From an archive, or from a turn that ran the scripts and then had to postpone the page. */
async function storedScriptRun({ turn }: OpenSite, { exchange }: Capture): Promise<ScriptRun | undefined> {
  const dom = await turn.table.get(scriptedDomKey(exchange.url));
  const notes = await turn.table.get(scriptNotesKey(exchange.url));
  if (dom?.key) return { ...notes, html: await turn.output.attached<string>(dom) };
  return turn.table.get(failedScriptsKey(exchange.url));
}

/** So that a later try runs the scripts anew. */
function forgetScriptRun({ turn: { table } }: OpenSite, { exchange: { url } }: Capture): void {
  table.set(scriptedDomKey(url), undefined);
  table.set(failedScriptsKey(url), undefined);
}

function shellRefusal(
  { exchange }: Capture,
  { html, disallowed, failure, error }: ScriptRun,
  before: Extract<Analysis, { kind: 'needs-scripts' }>,
  after: PageFacts,
): Refusal | undefined {
  if (disallowed && after.isEmptyShell)
    return { outcome: 'scripts_disallowed', detail: `it is empty without ${disallowed}` };
  const detail = failure ?? error;
  const isEmpty = html === undefined ? before.awaitsScripts : after.awaitsScripts;
  const isWanted = isSuccess(exchange) && !after.missing && !after.noindex;
  return detail && isEmpty && isWanted
    ? { outcome: 'scripts_failed', detail: detail.toWellFormed() }
    : undefined;
}

async function newScriptRun(
  open: OpenSite,
  { exchange: { url } }: Capture,
  page: Extract<Analysis, { kind: 'needs-scripts' }>,
): Promise<ScriptRun | Refusal> {
  const { table, output, source } = open.turn;
  const result = await source.repeatAfterFailure(
    url,
    () => runScripts(open, url, page),
    (run) => run?.kind === 'dom' && run.siteFailed === true,
  );
  const givenUp = await source.givenUp(open.site.name);
  if (givenUp) return givenUp;
  if (result?.kind === 'dom') {
    const { kind, html, cookies, ...notes } = result;
    table.set(scriptedDomKey(url), output.attach(html));
    table.set(scriptNotesKey(url), notes);
    return { ...notes, html };
  }
  table.set(failedScriptsKey(url), { failure: result?.reason });
  return { failure: result?.reason };
}

function replayedFailure({ fields }: Capture): Rendered | undefined {
  const reason = fields[FIELDS.renderFailure];
  return reason
    ? { result: { kind: 'failed', reason: decodeURIComponent(reason) }, stylesheets: {} }
    : undefined;
}
