import type { Fault } from '../plan/errors.ts';
import type { Action } from '../plan/plan.ts';
import type { Page } from '../values/documents.ts';
import type { ChainResult, Jar } from './chain-result.ts';
import type { ClientOptions, PolitenessRules } from './query-client.ts';

/** One whole chain for a browser, as JSON. It may hold secrets, and so may the reply. */
export interface ChainRequest {
  chain: Action[];
  network: Omit<ClientOptions, 'resolver' | 'connector'>;
  politeness: PolitenessRules;
  jar?: Jar;
  loginPageFault?: Fault;
}

type Wire<T> = T extends Page ? Omit<Page, 'body'> & { base64: string } : { [Key in keyof T]: Wire<T[Key]> };

export type ChainReply = Wire<Omit<ChainResult, 'jar'>> & { jar?: Jar; paces: PolitenessRules['paces'] };

export function toReply(result: ChainResult, paces: PolitenessRules['paces']): ChainReply {
  const encode = (pages: Page[]): Wire<Page>[] =>
    pages.map(({ body, ...page }) => ({ ...page, base64: Buffer.from(body).toString('base64') }));
  const evidence = result.evidence.map(({ message, pages }) => ({ message, pages: encode(pages) }));
  return { ...result, pages: encode(result.pages), evidence, paces };
}

export function fromReply(reply: ChainReply): ChainResult {
  const decode = (pages: Wire<Page>[]): Page[] =>
    pages.map(({ base64, ...page }) => ({ ...page, body: Buffer.from(base64, 'base64') }));
  const evidence = reply.evidence.map(({ message, pages }) => ({ message, pages: decode(pages) }));
  return { ...reply, pages: decode(reply.pages), evidence };
}
