import { Operator } from '../../harness/simulation/operator.ts';
import { lightPublisher } from '../../harness/simulation/publishers.ts';
import { UNDISTURBED } from '../../harness/simulation/scenario.ts';
import { exchangeOf } from '../../harness/simulation/small-web.ts';
import { World } from '../../harness/simulation/world.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';

export const REFUSED = { kind: 'failure', reason: 'connection_refused', detail: 'refused' };

/**
 * A crawl on the virtual clock. `answer(url, seconds)` gives a page's markup, a status, `[status, headers, body]`,
 * a failure or 'silence'; nothing means 404. Analyses are remembered by URL, so each test needs hosts of its own.
 */
export function simulatedCrawl(answer, scenario = {}) {
  const world = new World({ ...UNDISTURBED, turnMs: 10_000, ...scenario }, (url, now) => {
    const given = answer(url, (now - began) / 1000) ?? 404;
    if (given === 'silence' || given.kind) return given;
    const html = [200, [['content-type', 'text/html']], given];
    const parts = Array.isArray(given) ? given : typeof given === 'number' ? [given, [], ''] : html;
    return { kind: 'response', exchange: exchangeOf(url, now, parts) };
  });
  const began = world.time.now();
  const user = new Operator(world);
  const onClock = async (work) => (await Promise.all([work, world.time.run(86_400_000)]))[0];

  async function command(seeds, settings, meanwhile) {
    const start = {
      seeds,
      settings: settingsSchema.parse({ render: 'never', sitemaps: 'listed', ...settings }),
    };
    const first = world.requests.length;
    const reopened = await user.reopen(start);
    await user.start(start);
    await meanwhile?.({ user, time: world.time, start });
    const status = await user.awaitEnd();
    if (world.errors.length > 0) throw world.errors[0];
    const rows = lightPublisher.output(world.collection).map((line) => line.split(' '));
    const fetches = rows.filter(([kind]) => kind === 'fetch').map(([, url, outcome]) => [url, outcome]);
    return {
      status,
      reopened,
      documents: rows.filter(([kind]) => kind === 'document').map(([, url]) => url),
      texts: lightPublisher.output(world.collection).join('\n'),
      outcomes: Object.fromEntries(fetches),
      /** This command's, each with its time in seconds. */
      requests: world.requests.slice(first).map(({ url, began: at }) => ({ url, at: (at - began) / 1000 })),
    };
  }
  return {
    world,
    run: (seeds, settings, meanwhile) => onClock(command(seeds, settings, meanwhile)),
    wait: (seconds) => onClock(world.time.sleep(seconds * 1000)),
  };
}

export const numbered = (count, name = (number) => `/${number}`) =>
  Array.from({ length: count }, (_, number) => name(number + 1));
