import { query } from 'jsonpath-rfc9535';
import { messageOf } from '../../errors.ts';
import type { Json } from '../plan/plan.ts';

const STEP = String.raw`[\p{L}\p{N}@$_#-][^\s.[\]>()]*(?:\[(?:-?\d+|\*)?\])*`;
const DOTTED_PATH = new RegExp(String.raw`^(?:\[-?\d+\]|${STEP})(?:(?:\.| > | +)${STEP})*$`, 'u');

/** Names such as $ref are fields. */
export function isJsonPath(selector: string): boolean {
  return /^\$(?:$|[.[])/.test(selector);
}

export function isDottedPath(selector: string): boolean {
  return DOTTED_PATH.test(selector);
}

export function checkJsonPath(selector: string): void {
  try {
    query({}, selector);
  } catch (error) {
    throw new Error(`${selector} is no JSONPath: ${messageOf(error)}`);
  }
}

/** What a field's name, a dotted path or a JSONPath finds. An array stands for its items. */
export function selectJson(root: Json, selector: string): Json[] {
  if (isJsonPath(selector)) return itemsOf(query(root, selector) as Json[]);
  const named = nearestFields([root], selector);
  const found = named.length > 0 || !isDottedPath(selector) ? named : followPath(root, selector);
  return itemsOf(found);
}

function itemsOf(values: Json[]): Json[] {
  return (values as unknown[]).flat() as Json[];
}

/** After a dot comes a field of the value itself, and after a space the nearest one within it. */
function followPath(root: Json, path: string): Json[] {
  let values = [root];
  for (const [, joint, name, index] of path.matchAll(/(^|\.| > | +)([^\s.[\]]+)|\[(-?\d*|\*)\]/g)) {
    const isOwn = joint === '.' || joint === ' > ';
    if (name === undefined) values = /\d/.test(index ?? '') ? itemsAt(values, Number(index)) : values;
    else if (/^\d+$/.test(name) && values.every(Array.isArray)) values = itemsAt(values, Number(name));
    else values = isOwn ? ownFields(objectsIn(values), name) : nearestFields(values, name);
  }
  return values;
}

function itemsAt(values: Json[], index: number): Json[] {
  return values.flatMap((value) => (Array.isArray(value) ? value.slice(index, index + 1 || undefined) : []));
}

type JsonObject = { [key: string]: Json };

function objectsIn(values: Json[]): JsonObject[] {
  const items = (values as unknown[]).flat(100);
  return items.filter((item): item is JsonObject => typeof item === 'object' && item !== null);
}

function ownFields(objects: JsonObject[], name: string): Json[] {
  return objects.filter((object) => Object.hasOwn(object, name)).map((object) => object[name] ?? null);
}

/** The fields of this name that are fewest objects deep. */
function nearestFields(values: Json[], name: string): Json[] {
  for (let level = objectsIn(values); level.length > 0; level = objectsIn(level.flatMap(Object.values))) {
    const fields = ownFields(level, name);
    if (fields.length > 0) return fields;
  }
  return [];
}
