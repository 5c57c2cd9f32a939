import { scryptSync } from 'node:crypto';
import { escapeHtml } from '../../page/dom/dom.ts';
import { normalizeEscapes } from '../../web/urls.ts';
import type { QueryHost } from '../actions/host.ts';
import type { QueryPlan } from '../plan/plan.ts';
import { secretNames } from '../plan/plan-walks.ts';
import { digestOf } from '../values/documents.ts';

interface Spelling {
  /** As Latin-1, so that it can be looked for in bytes of any encoding. */
  bytes: string;
  text: string;
  mark: string;
  name: string;
}

type Keys = Pick<QueryHost, 'secret' | 'access'>;

function secretsOf(plan: QueryPlan, keys: Keys): [name: string, value: string][] {
  return secretNames(plan)
    .sort()
    .map((name) => [name, keys.secret(name) ?? '']);
}

/** Stands for the secrets and credentials that a run has, and is slow to guess them from. Empty without any. */
export function accountOf(plan: QueryPlan, keys: Keys): string {
  const held = [...secretsOf(plan, keys), ...Object.entries(keys.access?.secrets?.credentials ?? {})];
  return held.length === 0 ? '' : scryptSync(JSON.stringify(held), 'sitefold query', 16).toString('hex');
}

/** Keeps the values of a query's secrets out of what is stored or shown. */
export class Redaction {
  /** Part of every cache key: no account gets another's pages, and only the same secrets can `restore` one. */
  readonly account: string;
  /** Seals a run's cookies. Whoever has all of it could get such cookies from the site. */
  readonly sealingSecret: string;
  readonly #spellings: Spelling[];

  constructor(plan: QueryPlan, keys: Keys) {
    this.account = accountOf(plan, keys);
    this.sealingSecret = digestOf(
      JSON.stringify([plan.from, plan.clauses, secretsOf(plan, keys), keys.access?.secrets?.credentials]),
    );
    this.#spellings = secretsOf(plan, keys)
      .filter(([, value]) => value !== '')
      .flatMap(([name, value]) =>
        [...new Set(spellingsOf(value))].map((text, index) => ({
          name,
          text,
          bytes: Buffer.from(text).toString('latin1'),
          mark: `\0secret ${Buffer.from(name).toString('hex')} ${index}\0`,
        })),
      )
      .sort((a, b) => b.text.length - a.text.length);
  }

  /** For messages and URLs. */
  hide(text: string): string {
    return this.#swap(
      text,
      (each) => each.text,
      ({ name }) => `[${name}]`,
    );
  }

  /** For a page that repeats a secret, as in its link to the next page. `restore` undoes it. */
  strip(body: Uint8Array): Uint8Array {
    return this.#swapBytes(
      body,
      (each) => each.bytes,
      (each) => each.mark,
    );
  }

  restore(body: Uint8Array): Uint8Array {
    return this.#swapBytes(
      body,
      (each) => each.mark,
      (each) => each.bytes,
    );
  }

  #swapBytes(body: Uint8Array, from: (each: Spelling) => string, to: (each: Spelling) => string): Uint8Array {
    if (this.#spellings.length === 0) return body;
    return Buffer.from(this.#swap(Buffer.from(body).toString('latin1'), from, to), 'latin1');
  }

  #swap(text: string, from: (each: Spelling) => string, to: (each: Spelling) => string): string {
    if (this.#spellings.length === 0) return text;
    const swaps = new Map(this.#spellings.map((each) => [from(each), to(each)]));
    const pattern = new RegExp([...swaps.keys()].map(RegExp.escape).join('|'), 'g');
    return text.replace(pattern, (found) => swaps.get(found) ?? found);
  }
}

function spellingsOf(value: string): string[] {
  const encoded = encodeURIComponent(value);
  const spellings = [
    value,
    encoded,
    encoded.replaceAll("'", '%27'),
    String(new URLSearchParams({ '': value })).slice(1),
    escapeHtml(value).replaceAll('"', '&quot;'),
    JSON.stringify(value).slice(1, -1),
    normalizeEscapes(Buffer.from(value).toString('latin1')),
  ];
  // A run's state is JSON, whose texts may hold any of those.
  return [...spellings, ...spellings.map((spelling) => JSON.stringify(spelling).slice(1, -1))];
}
