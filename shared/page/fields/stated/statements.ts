/** What a page states for machines: JSON-LD, microdata and Open Graph. */
import { isText } from 'domhandler';
import { type Element, foldSpace } from '../../dom/dom.ts';
import { type Entity, entitiesOf, parseLeniently } from '../../metadata/linked-data.ts';
import type { Address } from './address.ts';
import { type Field, flatten, textValue, typeOf } from './flattening.ts';
import { readMicrodata } from './microdata.ts';

export interface StatedRecord {
  source: 'json-ld' | 'microdata' | 'opengraph';
  type: string;
  fields: Field[];
}

export interface Stated {
  /** Of the page's main entity. */
  own: StatedRecord[];
  /** What it lists: a listing's items, or the main entity's offers, variants and reviews. */
  listed: StatedRecord[];
}

const OPEN_GRAPH = /^(?:og|product|article|book|music|video|profile):(?!site_name|locale|image:|video:)/;
/** The site and its furniture. */
const NEVER_MAIN =
  /^(?:|BreadcrumbList|Breadcrumb|ListItem|WebSite|WebPageElement|Blog|SiteNavigationElement|WP\w+|ImageObject|SearchAction|Comment|Question|Answer|Offer|AggregateOffer|AggregateRating|Rating|Brand|PostalAddress|ContactPoint|ItemList|OfferCatalog|MerchantReturnPolicy)$/;
/** Every page of a site may carry these, so they are the main entity only of a page that they name. */
const OF_THE_SITE = /Organization|Corporation|Business|Store$|^Person$|^Place$|^Review$|^VideoObject$/;
const MOST_LISTED = 1000;

/** `titles` are the page's title and heading, in lower case. */
export function readStatements(page: Address, elements: Element[], titles: string[]): Stated {
  const linked = elements
    .filter(({ name }) => name === 'script')
    .flatMap(({ children }) => entitiesOf(parseLeniently(children.find(isText)?.data ?? '')))
    .flatMap((entity) => [entity, ...entitiesOf(entity['@graph'])]);
  const items = readMicrodata(page, elements);
  const parts = [recordsOf('json-ld', linked, page, titles), recordsOf('microdata', items, page, titles)];
  const fields = openGraphFields(elements);
  const graph: StatedRecord[] = fields.length > 0 ? [{ source: 'opengraph', type: '', fields }] : [];
  return {
    own: [...parts.flatMap(({ own }) => own), ...graph],
    listed: parts.find(({ listed }) => listed.length > 0)?.listed ?? [],
  };
}

function openGraphFields(elements: Element[]): Field[] {
  const fields = new Map<string, Field>();
  for (const { name, attribs } of elements) {
    const [property, value] = [attribs.property ?? attribs.name ?? '', attribs.content];
    if (name === 'meta' && OPEN_GRAPH.test(property) && value?.trim())
      fields.set(`${property}\n${value}`, [foldSpace(property), foldSpace(value)]);
  }
  return [...fields.values()];
}

function recordsOf(source: StatedRecord['source'], given: Entity[], page: Address, titles: string[]): Stated {
  const entities = given.flatMap((entity) => [entity, ...entitiesOf(entity.mainEntity)]);
  const byId = new Map(entities.filter((entity) => entity['@id']).map((entity) => [entity['@id'], entity]));
  const record = (entity: Entity, type = typeOf(entity)): StatedRecord => ({
    source,
    type,
    fields: flatten(entity, byId, type),
  });
  const things = entities.filter((entity) => !NEVER_MAIN.test(typeOf(entity)));
  const main = mainOf(things, page, titles);
  const isThing = main && !typeOf(main).endsWith('Page');
  const listed = main && isThing ? partsOf(main) : itemsOf(entities, things);
  // Themes and plug-ins each describe the same product, one with its price and one with its rating.
  const twins = things.filter(
    (other) => main && typeOf(other) === typeOf(main) && nameOf(other) === nameOf(main),
  );
  return {
    own: main ? [record(Object.assign({}, ...twins.reverse(), main))] : [],
    listed: listed
      .slice(0, MOST_LISTED)
      .map(([entity, type]) => record(entity, type))
      .filter(({ fields }) => fields.length > 1),
  };
}

function nameOf(entity: Entity): string {
  return textValue(entity.headline ?? entity.name).toLowerCase();
}

function mainOf(things: Entity[], page: Address, titles: string[]): Entity | undefined {
  let best: [Entity | undefined, number] = [undefined, 0];
  const names = Map.groupBy(things, typeOf);
  for (const entity of things) {
    const hasRivals =
      names.get(typeOf(entity))?.some((other) => nameOf(other) && nameOf(other) !== nameOf(entity)) ?? false;
    const score = scoreOf(entity, hasRivals, page, titles);
    if (score > best[1]) best = [entity, score];
  }
  return best[0];
}

function scoreOf(
  entity: Entity,
  hasRivals: boolean,
  page: Address,
  [title = '', heading = '']: string[],
): number {
  const [type, name] = [typeOf(entity), nameOf(entity)];
  if (type.endsWith('Page')) return 1;
  const addresses = [entity.url, entity['@id'], entitiesOf(entity.offers)[0]?.url]
    .map(textValue)
    .filter((url) => /^(?:http|\/)/.test(url));
  const isHere = addresses.some((url) => placeOf(page.resolve(url)) === placeOf(page.url));
  const isHeading = name !== '' && name === heading;
  if (OF_THE_SITE.test(type))
    return isHeading && (isHere || addresses.length === 0 || title.startsWith(name)) ? 2 : 0;
  const isNamed = name.length > 2 && (title.includes(name) || heading.includes(name));
  const signs = 2 * Number(isHere) + 2 * Number(isHeading) + Number(isNamed);
  const isElsewhere = addresses.length > 0 && !isHere;
  if (hasRivals ? signs === 0 || (signs === 1 && isElsewhere) : signs === 0 && isElsewhere) return 0;
  return 3 + signs + (/Product|Recipe|Event|JobPosting|Book|Movie/.test(type) ? 4 : 0);
}

/** A page names itself with or without its scheme, its fragment and a last slash, and often on another host. */
function placeOf(url = ''): string {
  return url.replace(/^\w+:\/\/[^/]*|#.*/g, '').replace(/\/$/, '');
}

function partsOf(main: Entity): [Entity, string][] {
  const offers = entitiesOf(main.offers).flatMap((offer) => entitiesOf(offer.offers ?? offer));
  return [
    ...(offers.length > 1 ? offers : []).map((offer): [Entity, string] => [offer, 'Offer']),
    ...entitiesOf(main.hasVariant).map((variant): [Entity, string] => [variant, 'Variant']),
    ...entitiesOf(main.review).map((review): [Entity, string] => [review, 'Review']),
  ];
}

function itemsOf(entities: Entity[], things: Entity[]): [Entity, string][] {
  const inLists = entities
    .filter((entity) => /^(?:ItemList|OfferCatalog)$/.test(typeOf(entity)))
    .flatMap((list) => entitiesOf(list.itemListElement))
    .map((element) => entitiesOf(element.item)[0] ?? element);
  const loose = things.filter(
    (entity) => !OF_THE_SITE.test(typeOf(entity)) && !typeOf(entity).endsWith('Page'),
  );
  return (inLists.length > 0 ? inLists : loose.length > 1 ? loose : []).map((entity) => [
    entity,
    typeOf(entity) || 'ListItem',
  ]);
}
