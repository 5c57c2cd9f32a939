/**
 * A turn opens hundreds of sites at once. A site's first page needs a render and further requests, neither of which a
 * closed turn allows, so a first page that is analysed too far ahead is analysed again in every turn until its own.
 */
import type { OpenSite } from './open-site.ts';

/** Waits for a first page's place in the line. Gives the function that leaves it, or nothing if the turn closed meanwhile. */
export async function placeForAnalysis({ turn, site }: OpenSite): Promise<(() => void) | undefined> {
  if (site.documents > 0) return () => undefined;
  const { firstPageLine, renders } = turn.budgets;
  const hadToWait = firstPageLine.activeCount + firstPageLine.pendingCount >= firstPageLine.concurrency;
  const [entered, left] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  void firstPageLine(async () => {
    // Behind the renders that are waiting, so that analysis keeps to their pace.
    await renders.line(entered.resolve);
    await left.promise;
  });
  await entered.promise;
  if (!hadToWait || !turn.slice.closing.aborted) return left.resolve;
  left.resolve();
  return undefined;
}
