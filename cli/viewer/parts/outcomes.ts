import { html } from 'hono/html';
import { meaningOf } from '../../../shared/collection/url-fates.ts';
import type { Outcome } from '../../../shared/schema/outcomes.ts';
import { type Markup, number } from './markup.ts';

export interface OutcomeCount {
  outcome: string;
  count: number;
}

const FAILURES: readonly string[] = [
  'truncated',
  'http_error',
  'rate_limited',
  'network_error',
  'timeout',
  'too_large',
  'too_complex',
  'unreadable',
  'robots_unreachable',
  'soft_404',
  'blocked',
  'set_aside',
  'login_required',
  'consent_required',
  'login_lost',
  'scripts_disallowed',
  'scripts_failed',
] satisfies Outcome[];

export function toneOf(outcome: string): string {
  if (outcome === 'ok') return 'good';
  return FAILURES.includes(outcome) ? 'bad' : 'neutral';
}

export function outcomeList(counts: OutcomeCount[], linkTo?: (outcome: string) => string): Markup {
  const item = ({ outcome, count }: OutcomeCount): Markup => {
    const text = `${number(count)} ${outcome}`;
    return html`<li class="${toneOf(outcome)}">
      ${linkTo ? html`<a href="${linkTo(outcome)}">${text}</a>` : html`<span>${text}</span>`} <small>· ${meaningOf(outcome)}</small></li>`;
  };
  return html`<ul class="legend outcomes">${counts.map(item)}</ul>`;
}

export function outcomeBar(counts: OutcomeCount[]): Markup {
  let end = 0;
  const parts = counts.map(({ outcome, count }) => {
    end += count;
    return html`<rect class="${toneOf(outcome)}" x="${end - count}" width="${count}" height="1"/>`;
  });
  return html`<svg class="bar" viewBox="0 0 ${end} 1" preserveAspectRatio="none" aria-hidden="true">${parts}</svg>`;
}
