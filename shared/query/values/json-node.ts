import type { Json } from '../plan/plan.ts';
import { selectJson } from './json-paths.ts';
import { PageNode, type PageOrigin, type Pivot, toText } from './values.ts';

/** Parses JSON. An integer too large for a double, such as a post's ID, stays text and so keeps its digits. */
export function parseJson(text: string): Json {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key: string, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? '')
      ? context?.source
      : value,
  );
}

/** A JSON value. Selectors are field names and paths, and a field that holds an array stands for its items. */
export class JsonNode extends PageNode {
  readonly page: Partial<PageOrigin>;
  readonly #value: Json;

  constructor(value: Json, page: Partial<PageOrigin> = {}) {
    super();
    this.#value = value;
    this.page = page;
  }

  /** Gives nothing for text that is not JSON. */
  static parse(text: string): JsonNode | undefined {
    try {
      return new JsonNode(parseJson(text));
    } catch {
      return undefined;
    }
  }

  findAll(selector: string): PageNode[] {
    return this.#nodes(selectJson(this.#value, selector));
  }

  children(field?: string): PageNode[] {
    const value = this.#value;
    if (field === undefined)
      return this.#nodes(Array.isArray(value) ? value : fieldsOf(value).flatMap(contentOf));
    const fields = (Array.isArray(value) ? value : [value]).flatMap(fieldsOf);
    return this.#nodes(fields.filter(([key]) => key === field).flatMap(contentOf));
  }

  code(): string {
    return JSON.stringify(this.#value);
  }

  text(): string | null {
    if (!isContainer(this.#value)) return this.ownText();
    const leaves = descendants(this.#value).map(contentOf);
    return leaves.filter((value) => value !== null && !isContainer(value)).join(' ');
  }

  ownText(): string | null {
    return this.#value === null || isContainer(this.#value) ? null : String(this.#value);
  }

  attr(name: string): string | null {
    const value = fieldsOf(this.#value).find(([key]) => key === `@${name}`)?.[1] ?? null;
    return value === null ? null : toText(value);
  }

  link(): string | null {
    const text = this.ownText();
    return text ? (URL.parse(text, this.page.base ?? this.page.uri)?.href ?? text) : null;
  }

  boilerpipe(): null {
    return null;
  }

  language(): undefined {
    return undefined;
  }

  toJson(): Json {
    return this.#value;
  }

  toPivot(): Pivot {
    const { uri, base, ref } = this.page;
    return { value: this.#value, uri, ...(base && { page: ref }) };
  }

  #nodes(values: Json[]): PageNode[] {
    return values.map((value) => new JsonNode(value, this.page));
  }
}

type Field = [key: string | undefined, value: Json];

function isContainer(value: Json): value is Json[] | { [key: string]: Json } {
  return typeof value === 'object' && value !== null;
}

function contentOf([, value]: Field): Json {
  return value;
}

function fieldsOf(value: Json): Field[] {
  if (Array.isArray(value)) return value.map((item) => [undefined, item]);
  return isContainer(value) ? Object.entries(value) : [];
}

/** In document order. */
function descendants(root: Json): Field[] {
  const found: Field[] = [];
  const pending = fieldsOf(root).reverse();
  for (let field = pending.pop(); field; field = pending.pop()) {
    found.push(field);
    for (const child of fieldsOf(field[1]).reverse()) pending.push(child);
  }
  return found;
}
