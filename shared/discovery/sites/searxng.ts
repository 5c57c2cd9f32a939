import { z } from 'zod';
import { decodeBody } from '../../web/http/exchange.ts';
import type { Fetcher } from '../../web/http/fetcher.ts';
import { normalizeUrl } from '../../web/urls.ts';

const MAX_ANSWER_BYTES = 8 << 20;
/** SearXNG's limiter answers 429 to a client that takes no HTML or names no language. `format` chooses JSON. */
const HEADERS = { accept: 'application/json, text/html;q=0.9', 'accept-language': '*' };
const answerSchema = z.object({ results: z.array(z.object({ url: z.string().nullish() })) });

export type SearchAnswer = { urls: string[] } | { problem: string };

/** Engines have dropped `link:`, but a page that links to a site mostly names it. */
export function backlinkQuery(site: string): string {
  return `"${site}" -site:${site}`;
}

/** `service` is the instance's address, with or without its `/search`. */
export async function askSearxng(fetcher: Fetcher, service: string, query: string): Promise<SearchAnswer> {
  const url = new URL(service);
  url.pathname = url.pathname.replace(/(\/search)?\/?$/, '/search');
  url.searchParams.set('q', query);
  url.searchParams.set('format', 'json');
  const result = await fetcher.fetch({ url: url.href, headers: HEADERS });
  if (result.kind === 'failure') return { problem: result.detail };
  const { status } = result.exchange;
  if (status === 403) return { problem: 'it answered 403; add json to search.formats in its settings.yml' };
  if (status !== 200) return { problem: `it answered ${status}` };
  const body = decodeBody(result.exchange, MAX_ANSWER_BYTES);
  try {
    const { results } = answerSchema.parse(
      JSON.parse(body.kind === 'ok' ? Buffer.from(body.bytes).toString() : ''),
    );
    return { urls: results.flatMap(({ url }) => normalizeUrl(url ?? '') ?? []) };
  } catch {
    return { problem: 'its answer is not JSON with a list of results' };
  }
}
