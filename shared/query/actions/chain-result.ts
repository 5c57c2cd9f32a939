import type { SerializedCookieJar } from 'tough-cookie';
import type { Fault } from '../plan/errors.ts';
import type { Login, Page } from '../values/documents.ts';

/** What a chain hands to the chains of later clauses. */
export interface Jar {
  cookies: SerializedCookieJar;
  login?: Login;
}

/** What a failed action leaves to look at. */
export interface Evidence {
  message: string;
  pages: Page[];
}

export interface ChainResult {
  pages: Page[];
  /** Set when an error outside `try` ended the chain. */
  failure?: { fault: Fault; message: string };
  /** False where a fault that may pass has shaped the pages, so that `--cache-days` must not serve them. */
  isCacheable: boolean;
  failures: number;
  notices: string[];
  /** Says where pages are known to be missing. The query goes on, and fails at its end. */
  gaps?: string[];
  evidence: Evidence[];
  /** What the answers to its logins gave, which nothing may store or show. */
  tokens?: string[];
  jar?: Jar;
  hasPosted?: boolean;
}
