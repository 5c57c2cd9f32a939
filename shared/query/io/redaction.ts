import { scryptSync } from 'node:crypto';
import { escapeHtml } from '../../page/dom/dom.ts';
import { seal, unseal } from '../../web/http/sealing.ts';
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
  /** What stands for it in a message. */
  label: string;
}

type Form = keyof Spelling;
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

/** Keeps the values of a query's secrets, and the tokens that its logins were given, out of what is stored or shown. */
export class Redaction {
  /** Part of every cache key: no account gets another's pages, and only the same secrets can `restore` one. */
  readonly account: string;
  /** Seals a run's cookies. Whoever has all of it could get such cookies from the site. */
  readonly sealingSecret: string;
  readonly #secrets: Spelling[];
  readonly #tokens = new Map<string, Spelling[]>();
  readonly #swaps = new Map<string, (text: string) => string>();

  constructor(plan: QueryPlan, keys: Keys) {
    this.account = accountOf(plan, keys);
    this.sealingSecret = digestOf(
      JSON.stringify([plan.from, plan.clauses, secretsOf(plan, keys), keys.access?.secrets?.credentials]),
    );
    this.#secrets = secretsOf(plan, keys)
      .filter(([, value]) => value !== '')
      .flatMap(([name, value]) =>
        [...new Set(spellingsOf(value))].map((text, index) => ({
          label: `[${name}]`,
          text,
          bytes: Buffer.from(text).toString('latin1'),
          mark: `\0secret ${Buffer.from(name).toString('hex')} ${index}\0`,
        })),
      );
  }

  get hasTokens(): boolean {
    return this.#tokens.size > 0;
  }

  /** A token's mark is plain text, since a page may outlast the record of its token and must still be readable. */
  learn(tokens: readonly string[] = []): void {
    for (const token of tokens) {
      if (this.#tokens.has(token)) continue;
      const name = `token-${digestOf(token).slice(0, 12)}`;
      const texts = [...new Set([...spellingsOf(token), token.replaceAll('/', '\\/')])];
      this.#tokens.set(
        token,
        texts.map((text, index) => ({ text, bytes: text, label: `[${name}]`, mark: `[${name}-${index}]` })),
      );
      this.#swaps.clear();
    }
  }

  /** For the one who holds `secret` to `learnSealed`. */
  sealTokens(secret: string, tokens: readonly string[] = [...this.#tokens.keys()]): string | undefined {
    return tokens.length > 0 ? seal(JSON.stringify(tokens), secret) : undefined;
  }

  learnSealed(sealed: string, secret: string): void {
    this.learn(JSON.parse(unseal(sealed, secret) ?? '[]'));
  }

  /** For messages and URLs. */
  hide(text: string): string {
    return this.#swap(text, 'text', 'label');
  }

  /** For a page that the user saves. */
  hideTokens(body: Uint8Array): Uint8Array {
    return this.hasTokens ? this.#swapBytes(body, 'bytes', 'label', []) : body;
  }

  /** For a page that repeats a secret, as in its link to the next page. `restore` undoes it. */
  strip(body: Uint8Array): Uint8Array {
    return this.#swapBytes(body, 'bytes', 'mark');
  }

  restore(body: Uint8Array): Uint8Array {
    return this.#swapBytes(body, 'mark', 'bytes');
  }

  #swapBytes(body: Uint8Array, from: Form, to: Form, secrets = this.#secrets): Uint8Array {
    if (secrets.length === 0 && !this.hasTokens) return body;
    return Buffer.from(this.#swap(Buffer.from(body).toString('latin1'), from, to, secrets), 'latin1');
  }

  #swap(text: string, from: Form, to: Form, secrets = this.#secrets): string {
    const key = `${from} ${to} ${secrets.length}`;
    const swap = this.#swaps.get(key) ?? swapper([secrets, ...this.#tokens.values()].flat(), from, to);
    this.#swaps.set(key, swap);
    return swap(text);
  }
}

function swapper(spellings: Spelling[], from: Form, to: Form): (text: string) => string {
  if (spellings.length === 0) return (text) => text;
  const longestFirst = spellings.toSorted((a, b) => b.text.length - a.text.length);
  const swaps = new Map(longestFirst.map((each) => [each[from], each[to]]));
  const pattern = new RegExp([...swaps.keys()].map(RegExp.escape).join('|'), 'g');
  return (text) => text.replace(pattern, (found) => swaps.get(found) ?? found);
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
