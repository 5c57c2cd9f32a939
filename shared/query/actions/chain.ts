import { messageOf } from '../../errors.ts';
import { checkScheme } from '../functions/interpolation.ts';
import { ActionError, faultOf, mayPass } from '../plan/errors.ts';
import type { Action, ActionOf } from '../plan/plan.ts';
import { actionsIn, literalOf } from '../plan/plan-walks.ts';
import type { Page } from '../values/documents.ts';
import { holds, toText } from '../values/values.ts';
import type { ChainResult } from './chain-result.ts';
import { LoopWatch } from './list-end.ts';
import { checkShown, missedLogin, refuseLoginPage } from './login.ts';
import { LOOP_LIMIT, loadMore, paginate } from './pagination.ts';
import type { Session } from './session.ts';
import { refuseOutageNotice, runCustom, submitForm, wget } from './web-actions.ts';

const TRY_RETRIES = 3;

/** Runs an interpolated chain once. It rejects for nothing that an action does. */
export async function runChain(chain: readonly Action[], session: Session): Promise<ChainResult> {
  let failure: ChainResult['failure'];
  try {
    await runAll(chain, session);
    if (session.loginStep === 'sent') await checkShown(session);
  } catch (thrown) {
    const error = await explained(thrown, session);
    failure = { fault: faultOf(error), message: messageOf(error) };
    if (failure.fault === 'refused' && missedLogin(chain, session))
      failure = { fault: 'login', message: `the login was not made: ${failure.message}` };
    if (failure.fault !== 'refused') {
      session.failures++;
      await session.keepEvidence(failure.message);
    }
  }
  const { exported, isCacheable, failures, notices, gaps, evidence, tokens, hasPosted } = session;
  const jar = failure ? undefined : await session.jar();
  return {
    pages: failure ? [] : exported,
    failure,
    isCacheable,
    failures,
    notices,
    gaps,
    evidence,
    tokens,
    jar,
    hasPosted,
  };
}

/** In a browser, a failed or lost login first shows as an element that is missing. */
async function explained(error: unknown, session: Session): Promise<unknown> {
  if (!session.login || faultOf(error) === 'login') return error;
  const found = await session.timed(5000, () => checkShown(session)).catch((other: unknown) => other);
  return faultOf(found) === 'login' ? found : error;
}

async function runAll(actions: readonly Action[], session: Session): Promise<void> {
  for (const [place, action] of actions.entries()) {
    session.client.signal.throwIfAborted();
    if (action.action === 'loop') await runLoop(action, actions.slice(place + 1), session);
    else if (action.action === 'try') await runTry(action, session);
    else if (action.action === 'if') {
      const isTrue = holds(await session.evaluate(action.condition, await session.currentPage()));
      await runAll(isTrue ? action.actions : action.otherwise, session);
    } else {
      await runOne(action, session).catch((error: unknown) => {
        const name = action.action === 'custom' ? action.name : action.action;
        const subject = 'selector' in action && action.selector ? `${name}(${action.selector})` : name;
        throw new ActionError(faultOf(error), `${subject}: ${messageOf(error)}`, { cause: error });
      });
    }
  }
}

type Exporting = ActionOf<'wget' | 'submitForm' | 'custom' | 'snapshot' | 'screenshot'>;
type Simple = Exclude<Action, { actions: Action[] }>;

async function runOne(action: Simple, session: Session): Promise<void> {
  const { clock, signal } = session.client;
  if ('url' in action) checkScheme(action.action, toText(literalOf(action.url)), true);
  switch (action.action) {
    case 'delay':
      return clock.sleep(action.min + Math.random() * (action.max - action.min), signal);
    case 'paginate':
      return paginate(action, session);
    case 'assert':
      return session.timed(action.timeout, () => session.require(action.filter));
    case 'wget':
    case 'submitForm':
    case 'custom':
    case 'snapshot':
    case 'screenshot':
      return exportPages(action, session);
    case 'loadMore':
      session.fetched = undefined;
      return loadMore(action, session);
    default:
      return runInTab(action, session);
  }
}

async function exportPages(action: Exporting, session: Session): Promise<void> {
  const { login } = session;
  const keep = 'keep' in action ? action.keep : undefined;
  for (const page of await session.timed(action.timeout, (over) => produce(action, session, over))) {
    await session.require(action.filter, action.action === 'screenshot' ? undefined : page);
    const answersLogin = session.login !== login && !keep && !action.alias;
    if (keep !== false) session.export(page, action.alias, answersLogin);
  }
}

async function runInTab(
  action: Exclude<Simple, Exporting | ActionOf<'delay' | 'paginate' | 'assert' | 'loadMore'>>,
  session: Session,
): Promise<void> {
  if (action.action === 'visit' && session.loginStep === 'sent') await checkShown(session);
  session.fetched = undefined;
  const text = 'url' in action ? action.url : 'text' in action ? action.text : undefined;
  const step = {
    ...action,
    text: toText(literalOf(text)),
    args: literalOf('args' in action ? action.args : undefined),
  };
  const typed = await session.timed(action.timeout, (over) => session.tab.perform(step, over));
  if (typed) [session.login, session.loginStep] = [typed, 'typed'];
  else if (action.action === 'visit') await checkVisited(step.text, session);
  else if (session.loginStep === 'typed' && /^(click|submit|exeScript)/.test(action.action))
    session.loginStep = 'sent';
}

async function checkVisited(url: string, session: Session): Promise<void> {
  await checkShown(session, url);
  // A page that is already leaving for another cannot be read, and is not the one that rows will get.
  const page = await session.currentPage().catch(() => undefined);
  if (!page) return;
  await refuseLoginPage(page, url, session);
  await refuseOutageNotice(page, session);
}

async function produce(action: Exporting, session: Session, signal: AbortSignal): Promise<Page[]> {
  if (action.action === 'submitForm') return [await submitForm(action, session, signal)];
  const isPlain = action.action === 'custom' && !session.context.extensions.actions.get(action.name)?.browser;
  if (!isPlain) session.fetched = undefined;
  if (action.action === 'wget') return [await wget(action, session, signal)];
  if (action.action === 'custom') return runCustom(action, session, signal);
  if (session.loginStep === 'sent') await checkShown(session);
  return [await (action.action === 'snapshot' ? session.currentPage() : session.screenshot())];
}

async function runLoop(
  { actions, limit }: ActionOf<'loop'>,
  following: readonly Action[],
  session: Session,
): Promise<void> {
  const { browserTab: tab } = session;
  const watch = new LoopWatch(session, actions, following);
  try {
    await watch.look();
    for (let round = 0; round < (limit ?? LOOP_LIMIT); round++) {
      await runAll(actions, session);
      await watch.look();
      if (tab) tab.isPatient = false;
    }
    if (limit === undefined) session.gaps.push(`a loop stopped at ${LOOP_LIMIT} rounds; see limit`);
  } catch (error) {
    await watch.end(await explained(error, session));
  } finally {
    if (tab) tab.isPatient = true;
  }
}

async function runTry(action: ActionOf<'try'>, session: Session): Promise<void> {
  const { exported, fetched } = session;
  const kept = [...exported];
  for (let tries = 1; ; tries++) {
    try {
      return await runAll(action.actions, session);
    } catch (thrown) {
      const error = await explained(thrown, session);
      if (faultOf(error) === 'login') throw error;
      session.failures++;
      exported.splice(0, Infinity, ...kept);
      if (!mayPass(faultOf(error)) || tries > (action.retries ?? TRY_RETRIES)) {
        return exportError(action, session, error);
      }
      session.fetched = fetched;
      await session.backOff(tries);
    }
  }
}

/** The error page is empty, so that no selector takes a server's apology for data. */
async function exportError(action: ActionOf<'try'>, session: Session, error: unknown): Promise<void> {
  const inner = actionsIn(action.actions);
  const asked = inner.flatMap((each) => ('url' in each ? [toText(literalOf(each.url))] : []))[0];
  const alias = inner.flatMap((each) => ('alias' in each ? [each.alias] : [])).at(-1);
  const answer = session.fetched?.page;
  await session.keepEvidence(messageOf(error));
  if (!action.cacheError || faultOf(error) === 'refused') session.isCacheable = false;
  const page = {
    uri: answer?.uri ?? asked ?? session.browserTab?.page.url() ?? 'about:blank',
    status: answer?.status ?? session.browserTab?.status,
    fetchedAt: session.client.clock.now(),
    error: messageOf(error),
    body: new Uint8Array(),
  };
  session.export(page, alias);
}
