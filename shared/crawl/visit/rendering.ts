/** Calls to the renderer, within the crawl's budgets. */
import type { LimitFunction } from 'p-limit';
import {
  BROWSER_DID_NOT_START,
  type Renderer,
  type RenderResult,
  type ScriptResult,
} from '../../browser/renderer.ts';
import { Postponed } from '../../web/politeness/pacer.ts';
import type { Analysis } from '../analysis/analysis-task.ts';
import { jarOf } from '../logins/sessions.ts';
import type { OpenSite } from './open-site.ts';
import { loadStylesheets } from './stylesheets.ts';

export interface Rendered {
  result: RenderResult;
  stylesheets: Record<string, string>;
}

/** After this many runs that added nothing, pages with the same skeleton are taken as they come. */
const IDLE_RUNS = 3;
const MOST_SKELETONS = 200;

export async function renderPage(
  open: OpenSite,
  url: string,
  page: { html: string; stylesheets: string[] },
): Promise<Rendered> {
  const { turn } = open;
  const stylesheets = spentBudget(open) ? {} : await loadStylesheets(turn, page.stylesheets);
  const result = await withRenderer(open, turn.budgets.renders.line, (renderer) =>
    renderer.render({ url, html: page.html, stylesheets }),
  );
  return { result, stylesheets };
}

/** Gives nothing when the scripts are not worth running. */
export async function runScripts(
  open: OpenSite,
  url: string,
  { html, skeleton }: Extract<Analysis, { kind: 'needs-scripts' }>,
): Promise<ScriptResult | undefined> {
  const { turn, site, session } = open;
  const { settings } = turn;
  if (settings.js === 'auto' && (site.idleScripts[skeleton] ?? 0) >= IDLE_RUNS) return undefined;
  const options = await turn.task.platform.fetcherOptions(turn.task.crawl, settings);
  return turn.source.lendHost(url, async (robots) => {
    const delay = Math.max(settings.delay, robots.crawlDelayMs ?? 0);
    const request = { url, html, fetcher: options, delay, robots };
    const result = await withRenderer(open, turn.budgets.scriptLine, (renderer) =>
      renderer.script({ ...request, cookies: session.jar.serializeSync() }),
    );
    if (result.kind === 'dom' && result.cookies) session.jar = jarOf(result.cookies);
    return result;
  });
}

/** Remembers whether a skeleton's scripts are worth running. */
export function noteScripts({ site }: OpenSite, skeleton: string, helped: boolean): void {
  const { idleScripts } = site;
  if (skeleton in idleScripts || Object.keys(idleScripts).length < MOST_SKELETONS) {
    idleScripts[skeleton] = helped ? -Number.MAX_SAFE_INTEGER : (idleScripts[skeleton] ?? 0) + 1;
  }
}

function withRenderer<T extends RenderResult | ScriptResult>(
  open: OpenSite,
  line: LimitFunction,
  call: (renderer: Renderer) => Promise<T>,
): Promise<T | { kind: 'failed'; reason: string }> {
  const { turn, site } = open;
  const { usage, platform, crawl } = turn.task;
  const { renders } = turn.budgets;
  return line(async () => {
    const budget = spentBudget(open);
    if (budget) {
      turn.output.count(`limit.${budget}`);
      return { kind: 'failed' as const, reason: `${budget} was reached` };
    }
    if (renders.left === 0 || turn.slice.closing.aborted) throw new Postponed();
    renders.left--;
    const began = platform.clock.now();
    const result = await call(platform.renderer(crawl)).catch((error) => {
      // As when the renderer is throttled. The page has had no render, so the budget is as it was.
      if (error instanceof Postponed) renders.left++;
      throw error;
    });
    site.renders++;
    turn.output.count('renders');
    if (result.kind === 'failed' && result.reason.startsWith(BROWSER_DID_NOT_START))
      turn.output.count('browserFailures');
    usage.renders++;
    usage.renderSeconds += (platform.clock.now() - began) / 1000;
    return result;
  });
}

function spentBudget({ turn, site }: OpenSite): 'maxRenders' | 'maxRendersPerSite' | undefined {
  const { left, moreLater } = turn.budgets.renders;
  if (site.renders >= turn.settings.maxRendersPerSite) return 'maxRendersPerSite';
  return left === 0 && !moreLater ? 'maxRenders' : undefined;
}
