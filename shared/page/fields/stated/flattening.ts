import { foldSpace, parseHtml } from '../../dom/dom.ts';
import { textOf } from '../../inline/text-of.ts';
import { type Entity, entitiesOf } from '../../metadata/linked-data.ts';

export type Field = [name: string, value: string];

/** Other things than the entity, and its running text. */
const LEFT_OUT = new Set(
  `isRelatedTo isSimilarTo isAccessoryOrSparePartFor isConsumableFor relatedLink significantLink breadcrumb isPartOf hasPart
  mainEntity mainEntityOfPage potentialAction speakable comment review reviews hasVariant itemListElement articleBody text
  itemOffered logo sameAs shippingDetails hasMerchantReturnPolicy primaryImageOfPage`.split(/\s+/),
);
/** Of these only the name is the entity's own business. */
const NAMED =
  /^(?:author|creator|publisher|seller|brand|manufacturer|provider|editor|copyrightHolder|director|actor)$/;
const MOST_DEPTH = 3;
const MOST_VALUES = 400;

export function typeOf(entity: Entity): string {
  const [type] = [entity['@type']].flat();
  return typeof type === 'string'
    ? foldSpace(type)
        .replace(/\/$/, '')
        .replace(/^.*[/#:]/, '')
    : '';
}

/** Names such as `Product.offers.price`. Of several offers only the first is given, since their values would mix. */
export function flatten(entity: Entity, byId: Map<unknown, Entity>, type: string = typeOf(entity)): Field[] {
  const fields = new Map<string, Field>();
  // Entities may refer to each other without end.
  let room = MOST_VALUES;
  const add = (name: string, given: unknown): void => {
    const value = textValue(given);
    if (value) fields.set(`${name}\n${value}`, [name, value]);
  };
  const addValue = (name: string, property: string, value: unknown, depth: number): void => {
    const [given] = entitiesOf(value);
    const inner = given && Object.keys(given).length === 1 ? (byId.get(given['@id']) ?? given) : given;
    if (!inner) add(name, value);
    else if ('@value' in inner) add(name, inner['@value']);
    else if (/image|thumbnail/i.test(property)) add(name, inner.url ?? inner.contentUrl);
    else if (NAMED.test(property)) add(`${name}.name`, inner.name);
    else if (inner.name && 'value' in inner)
      add(`${name}.${textValue(inner.name)}`, [inner.value, inner.unitText].map(textValue).join(' '));
    else if (depth < MOST_DEPTH) addEntity(name, inner, depth + 1);
  };
  const addEntity = (prefix: string, each: Entity, depth: number): void => {
    for (const [key, given] of Object.entries(each)) {
      const property = foldSpace(key).replace(/^.*[/#:]/, '');
      if (key.startsWith('@') || LEFT_OUT.has(property)) continue;
      const values = [given]
        .flat()
        .slice(0, /^(?:offers|priceSpecification)$/.test(property) ? 1 : /image/i.test(property) ? 5 : 50);
      for (const value of values) if (room-- > 0) addValue(`${prefix}.${property}`, property, value, depth);
    }
  };
  addEntity(type, entity, 0);
  return [...fields.values()];
}

/** Many publishing systems leave markup in their strings, or escape them for HTML. */
export function textValue(given: unknown): string {
  const value = Array.isArray(given) ? given[0] : given;
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return '';
  const isMarkup = value.length < 20_000 && /&#?\w+;|<\/\w+>|<br/.test(value);
  return isMarkup ? textOf(parseHtml(value)) : foldSpace(value);
}
