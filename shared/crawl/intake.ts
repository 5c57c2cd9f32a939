/** What a turn takes in before it crawls: its inbox, and the URLs of its backlog that are due again. */
import { type FetchRow, readPackRows } from '../schema/pack.ts';
import { isStylesheetRow, mayPass } from '../schema/refusals.ts';
import type { Locator } from '../storage/interfaces.ts';
import { siteOf } from '../web/urls.ts';
import { seenKey } from './frontier/frontier.ts';
import { loadSite } from './frontier/site.ts';
import type { ImportedItem, LaneMessage } from './lane-state/messages.ts';
import { readCommits } from './protocol/commits.ts';
import type { LaneState, LaneSummary } from './protocol/crawl-state.ts';
import { isFull, type Turn } from './visit/turn-context.ts';

const BUNDLES_AT_ONCE = 4;

/** Follows the plan where it has reopened the crawl, or called for a last try, since the lane's last turn. */
export async function catchUp({ task: { plan }, frontier }: Turn, state: LaneState): Promise<void> {
  const { generation, filtersChangedIn = 0, lastTries } = plan;
  if (state.generation !== generation) {
    await frontier.unparkSites();
    frontier.backlog.recall('unreached', 'failed');
  }
  if (state.generation < filtersChangedIn) frontier.backlog.recall('excluded');
  if (state.lastTries !== lastTries) frontier.backlog.recall('unreached');
  Object.assign(state, { generation, lastTries });
}

/** Returns the bundles for which this turn had no room or no time. It reads some in any case. */
export async function readInbox(turn: Turn, inbox: Locator[]): Promise<Locator[]> {
  const { frontier, output } = turn;
  const unread = [...inbox];
  while (unread.length > 0) {
    const bundles = await Promise.all(
      unread.splice(0, BUNDLES_AT_ONCE).map((bundle) => output.attached<LaneMessage[]>(bundle)),
    );
    for (const [index, messages] of bundles.entries()) {
      await frontier.warm(messages.filter((message) => 'via' in message));
      for (const message of messages) {
        if ('via' in message) await frontier.admit([message]);
        else await noteImported(turn, message);
      }
      if (!hasRoom(turn)) return inbox.slice(inbox.length - unread.length - bundles.length + index + 1);
    }
  }
  return [];
}

/** Puts due URLs back in the frontier, and gives their sites a new start. */
export async function readBacklog(turn: Turn): Promise<void> {
  const { frontier, source, table } = turn;
  const forgiven = new Set<string>();
  for (let due = await frontier.backlog.takeDue(); due; due = await frontier.backlog.takeDue()) {
    const site = await loadSite(table, siteOf(due.entry.url));
    if (due.name !== 'excluded' && !forgiven.has(site.name)) {
      forgiven.add(site.name);
      // What the site was asked while it was given up is asked again.
      if (await source.givenUp(site.name))
        Object.assign(site, { tdm: site.tdm ?? undefined, missingPage: site.missingPage ?? undefined });
      await source.forgive(site.name);
      if (site.closed && mayPass(site.closed)) site.closed = undefined;
      if (site.documents === 0) site.sitemapsListed = undefined;
    }
    await frontier.readmit(site, due);
    if (!hasRoom(turn)) return;
  }
}

/** Version 1 of the state had no backlogs, so they are made from the rows of the lane's packs. */
export async function restoreBacklogs({ task, table, frontier }: Turn, lane: LaneSummary): Promise<void> {
  if (task.plan.source === 'archive') return;
  const work = task.platform.work(task.crawl);
  const rows = new Map<string, FetchRow>();
  for (const { pack } of await readCommits(work, { ...task.plan, lanes: [lane] })) {
    for (const row of pack ? (await readPackRows(work, pack)).fetches : []) {
      if (row.outcome === 'excluded' || (mayPass(row) && !isStylesheetRow(row))) rows.set(row.url, row);
      else rows.delete(row.url);
    }
  }
  for (const { url, outcome } of rows.values()) {
    const seen = await table.get(seenKey(url));
    const name = outcome === 'excluded' ? 'excluded' : 'failed';
    if (!seen || (name === 'excluded' && seen.state !== 'refused')) continue;
    frontier.backlog.add(
      name,
      { url, depth: seen.depth, via: seen.depth > 0 ? 'link' : 'redirect' },
      outcome,
    );
  }
}

async function noteImported({ table }: Turn, item: ImportedItem): Promise<void> {
  if (item.mode === 'append') table.set(item.key, [...((await table.get(item.key)) ?? []), item.stored]);
  else if (item.mode === 'replace' || !(await table.get(item.key))) table.set(item.key, item.stored);
}

function hasRoom(turn: Turn): boolean {
  const { clock, signal } = turn.task.platform;
  return !isFull(turn) && !signal?.aborted && clock.now() < turn.slice.deadline;
}
