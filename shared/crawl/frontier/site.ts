import type { SerializedCookieJar } from 'tough-cookie';
import type { Refusal } from '../../schema/refusals.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { keysOf } from '../../storage/keyed-memory.ts';
import type { TdmRules } from '../../web/robots/directives.ts';
import type { LaneTable, Span } from '../lane-state/lane-table.ts';
import type { Entry } from '../lane-state/messages.ts';

/** An entry that has left the frontier but has no outcome yet, with its response if that has come. */
export interface PendingFetch {
  entry: Entry;
  capture?: Locator;
}

/** What is known of the login of a site that has credentials. */
export interface LoginState {
  /** A page that worked. `proof`: it has a log-out link, or is refused to a request without the credentials. */
  witness?: { url: string; text: string; proof?: 'logout' | 'private'; offersLogin?: boolean };
  /** Requests for a login that nothing could disprove, and those in a row that scripts made. */
  demands: number;
  scriptedDemands?: number;
  /** Good pages that cost a check. */
  falseAlarms: number;
  /** A check that the end of a turn has cut short. */
  checking?: { url: string; tries: number };
}

/** What a lane keeps for one site. Its size is bounded; what grows with the site is in the lane's table. */
export interface Site {
  name: string;
  /** Waiting for a turn, with nothing to do, or stopped by the named budget. */
  status: 'active' | 'idle' | 'maxDepth' | 'maxPagesPerSite';
  /** The frontier: a queue for each depth. */
  queues: Record<number, Span>;
  sitemaps: Span;
  /** Entries that come after the frontier and the sitemaps. */
  deferred: Span;
  pending: PendingFetch[];
  documents: number;
  renders: number;
  /** Set when the site is given up: every URL that is left gets this outcome, with no request. */
  closed?: Refusal;
  /** Since the last document. */
  blockPages: number;
  sitemapsListed?: boolean;
  /** In the clear where the job has no credentials, and sealed where it has. */
  cookies?: SerializedCookieJar;
  sealedSession?: string;
  login?: LoginState;
  tdm?: TdmRules | null;
  /** In founding order. Absent until the templates of earlier crawls are pinned. */
  templates?: Locator[];
  /** By skeleton: how often running a page's scripts added nothing. */
  idleScripts: Record<string, number>;
  /** The digests of what the site serves for a missing URL; null when it sends a proper error. */
  missingPage?: string | null;
  /** The same once scripts have run, for a path and for a `#/` route. */
  missingView?: string | null;
  missingRoute?: string | null;
  /** Shells with status 404 that showed no page. */
  missingShells?: number;
  /** Pages that wait for the site to pass its probe; absent once it has. */
  probed?: PendingFetch[];
  passedProbe?: boolean;
  policy?: unknown;
}

/** Version 1 of the state had no `deferred`, and its `pending` was named `held`. */
const siteKey = keysOf<Partial<Site> & { held?: PendingFetch[] }>('site');

export async function loadSite(table: LaneTable, name: string): Promise<Site> {
  const key = siteKey(name);
  await table.get(key);
  const stored = table.loaded(key);
  const site = stored?.deferred ? (stored as Site) : { ...newSite(name), ...upgraded(stored) };
  // Whoever loads a site may change it.
  table.set(key, site);
  return site;
}

function upgraded({ held = [], ...site }: Partial<Site> & { held?: PendingFetch[] } = {}): Partial<Site> {
  return { ...site, pending: held };
}

function newSite(name: string): Site {
  return {
    name,
    status: 'idle',
    queues: {},
    sitemaps: { head: 0, tail: 0 },
    deferred: { head: 0, tail: 0 },
    pending: [],
    documents: 0,
    renders: 0,
    blockPages: 0,
    idleScripts: {},
  };
}
