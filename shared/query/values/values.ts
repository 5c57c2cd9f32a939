import type { Json } from '../plan/plan.ts';

/** A row's `A`, as it is stored: an element or a table's record in a stored page, a value, or a part of a column's HTML. */
export type Pivot =
  | { page: PageRef; node: number; record?: number }
  | { value: Json; uri?: string; page?: PageRef }
  | { html: string; uri: string; language?: string };

/** Where a row's page is stored, and what can be known without loading it. */
export interface PageRef {
  /** The stored result of a chain, and the page's place in it. */
  key: string;
  index: number;
  uri: string;
  alias?: string;
  /** Equal for one page, however it was reached. */
  id: string;
  /** What was asked for. It differs from `id` after a redirect. */
  asked: string;
  /** The cookies of the chain that got it. */
  jar?: string;
}

/** A row of a collection's table `fields`. */
export interface PageField {
  record: number;
  name: string;
  value: string;
}

export interface PageOrigin {
  uri: string;
  /** The real URI, for relative links, where `uri` hides a secret. */
  base?: string;
  ref?: PageRef;
  status?: number;
  contentType?: string;
  fetchedAt?: number;
  headers?: [name: string, value: string][];
  error?: string;
  fields?: PageField[];
}

/** A document or a part of one, in any format. */
export abstract class PageNode {
  abstract readonly page: Partial<PageOrigin>;
  abstract findAll(selector: string): PageNode[];
  abstract children(selector?: string): PageNode[];
  abstract code(): string | null;
  abstract text(): string | null;
  abstract ownText(): string | null;
  abstract attr(name: string): string | null;
  /** The attribute as an absolute URL. */
  abstract link(name: string): string | null;
  abstract boilerpipe(): string | null;
  /** As a locale that `Intl` knows. */
  abstract language(): string | undefined;
  abstract toJson(): Json;
  abstract toPivot(): Pivot;
}

export type Value = Json | PageNode | Value[];

/** What a column holds of a value: of an element, its text. */
export function toJson(value: Value | undefined): Json {
  if (value instanceof PageNode) return value.toJson();
  if (Array.isArray(value)) return value.map(toJson);
  if (typeof value === 'number' && !Number.isFinite(value)) return null;
  return value ?? null;
}

export function toText(value: Value | undefined): string {
  const json = toJson(value);
  if (json === null) return '';
  return typeof json === 'object' ? JSON.stringify(json) : String(json);
}

export function toList(value: Value | undefined): Value[] {
  if (value === null || value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

/** Null, false and empty text do not hold, and zero does. A list holds if an item does. */
export function holds(value: Value | undefined): boolean {
  return Array.isArray(value) ? value.some(holds) : (value ?? false) !== false && value !== '';
}
