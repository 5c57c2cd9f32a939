import { parseHtml } from '../dom/dom.ts';
import { textOf } from '../inline/text-of.ts';

export type Entity = Record<string, unknown>;

export interface LinkedData {
  headline?: string;
  description?: string;
  author?: string;
  datePublished?: string;
  dateModified?: string;
  /** The schema.org types of what the page describes. */
  types: string[];
  product?: { name?: string; description?: string };
}

const WORK = /Article|Posting|Report|Recipe|HowTo|Question|Book|Dataset|Episode|CreativeWork|^Review$|^Blog$/;
const PAGE = /Page$/;
const PRODUCT = /^(Individual)?Product(Group|Model)?$/;

/** What a page's JSON-LD says of the page itself, and not of its comments, its publisher or the pages it lists. */
export function readLinkedData(scripts: string[]): LinkedData {
  const entities = scripts
    .flatMap((script) => entitiesOf(parseLeniently(script)))
    .flatMap((entity) => [entity, ...entitiesOf(entity['@graph'])])
    .flatMap((entity) => [entity, ...entitiesOf(entity.mainEntity)]);
  const ofType = (type: RegExp): Entity[] =>
    entities.filter((entity) => [entity['@type']].flat().some((name) => type.test(stringOf(name) ?? '')));
  const subjects = [...ofType(WORK), ...ofType(PAGE)];
  const first = (read: (entity: Entity) => string | undefined): string | undefined =>
    subjects.map(read).find(Boolean);
  const names = new Map(entities.filter(nameOf).map((entity) => [entity['@id'] ?? '', nameOf(entity)]));
  const [product] = ofType(PRODUCT);
  return {
    headline: first((entity) => stringOf(entity.headline)),
    description: first((entity) => stringOf(entity.description)),
    author: first((entity) => namesOf(entity.author ?? entity.creator, names)),
    datePublished: first((entity) => stringOf(entity.datePublished ?? entity.dateCreated)),
    dateModified: first((entity) => stringOf(entity.dateModified)),
    types: entities.flatMap((entity) => [entity['@type']].flat().flatMap((type) => stringOf(type) ?? [])),
    product: product && { name: stringOf(product.name), description: stringOf(product.description) },
  };
}

/** Templates often leave raw line breaks in strings, or wrap the script in a comment or CDATA. */
export function parseLeniently(script: string): unknown {
  const json = script.replace(/<!\[CDATA\[|\]\]>/g, '').replace(/[\t\r\n]/g, ' ');
  try {
    return JSON.parse(
      json.slice(json.search(/[[{]/), Math.max(json.lastIndexOf('}'), json.lastIndexOf(']')) + 1),
    );
  } catch {
    return undefined;
  }
}

export function entitiesOf(value: unknown): Entity[] {
  return [value].flat().filter((item): item is Entity => typeof item === 'object' && item !== null);
}

function stringOf(value: unknown): string | undefined {
  const item: unknown = Array.isArray(value) ? value[0] : value;
  if (typeof item !== 'string') return undefined;
  // Many publishing systems escape their strings for HTML before they write them as JSON.
  return /&#?\w+;/.test(item) ? textOf(parseHtml(item.replaceAll('<', '&lt;'))) : item;
}

function nameOf({ name, givenName, familyName }: Entity): string {
  return stringOf(name) ?? [givenName, familyName].flatMap((part) => stringOf(part) ?? []).join(' ');
}

function namesOf(authors: unknown, namesById: Map<unknown, unknown>): string {
  const names = [authors].flat().map((author) => {
    const [entity] = entitiesOf(author);
    return stringOf(entity ? nameOf(entity) || namesById.get(entity['@id']) : author)?.trim();
  });
  return [...new Set(names.filter(Boolean))].join('; ');
}
