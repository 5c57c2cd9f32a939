import { ChainTab } from '../../browser/actions/chain-tab.ts';
import { BrowserError, type Chromium } from '../../browser/launch/chromium.ts';
import { lendCookies } from '../../browser/scripts/script-cookies.ts';
import { systemClock } from '../../storage/clock.ts';
import type { GuardOptions } from '../../web/http/address-guard.ts';
import { userAgent } from '../../web/user-agent.ts';
import type { Extensions } from '../plan/extensions.ts';
import { actionsIn } from '../plan/plan-walks.ts';
import { type ChainReply, type ChainRequest, toReply } from './browser-call.ts';
import { runChain } from './chain.ts';
import type { ChainResult } from './chain-result.ts';
import { loginAnswer, statusError } from './http-requests.ts';
import { QueryClient } from './query-client.ts';
import { Session } from './session.ts';

const CHAIN_LIMIT_MS = 600_000;

/** Runs one whole chain in a tab of its own. Every request of the tab is guarded and paced. */
export async function runBrowserChain(
  chromium: Chromium,
  { chain, network, politeness, jar, loginPageFault }: ChainRequest,
  extensions: Extensions,
  sockets: Pick<GuardOptions, 'resolver' | 'connector'> = {},
): Promise<ChainReply> {
  const client = new QueryClient({ ...network, ...sockets }, systemClock, politeness);
  const session = new Session({ client, extensions, jar, loginPageFault });
  try {
    const result = await chromium.withPage(CHAIN_LIMIT_MS, async (page) => {
      session.browserTab = await ChainTab.open(page, {
        userAgent: userAgent(network.contact),
        withImages: actionsIn(chain).some(({ action }) => action === 'screenshot'),
        exchange: async (request) => {
          const exchange = await client.exchange(request, session.activity);
          return session.loginStep === 'typed' ? loginAnswer(exchange, client) : exchange;
        },
        statusError,
      });
      if (jar) await lendCookies(page, jar.cookies);
      return runChain(chain, session);
    });
    return toReply(result, client.paces());
  } catch (error) {
    if (!(error instanceof BrowserError)) throw error;
    const fault = error.fault === 'launch' || error.fault === 'timeout' ? 'permanent' : 'transient';
    const failure: ChainResult['failure'] = { fault, message: error.message };
    return toReply(
      { pages: [], failure, isCacheable: false, failures: 1, notices: [], evidence: [] },
      client.paces(),
    );
  } finally {
    await client.close();
  }
}
