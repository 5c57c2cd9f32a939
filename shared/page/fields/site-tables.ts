/** Learns a site's tables from a sample of its pages. */
import type { Draft } from './draft/draft.ts';
import { wordsOf } from './draft/element-names.ts';
import { type Centre, findCentres, type Member, nearestCentre } from './learning/clusters.ts';
import { distinctName } from './learning/column-names.ts';
import { type Columns, learnColumns, readColumns } from './learning/columns.ts';
import { countsOf, type Members, membersOf, shareOf } from './learning/counts.ts';
import type { Unit } from './learning/frame.ts';
import { itemUnit, listingsOf, opensWithGoods, pageUnit, sectionsOf } from './learning/listings.ts';
import { kindOf, learnKinds, type PageKinds } from './learning/page-kinds.ts';
import { digestOf } from './table-names.ts';

export interface Sampled {
  url: string;
  draft: Draft;
}

export interface PageTable {
  name: string;
  sections: Members;
  /** Absent where the sample had too few pages of the kind. */
  columns?: Columns;
  /** A page about one thing lists only other things. */
  isDetail: boolean;
}

export interface ItemTable {
  name: string;
  columns: Columns;
}

/** JSON. */
export interface SiteTables {
  kinds: PageKinds;
  /** By kind. */
  pages: PageTable[];
  itemCentres: Centre[];
  items: ItemTable[];
  /** Digests of the statements and the data tables that most pages of a kind repeat word for word. */
  furniture: Members;
}

/** In a larger sample, a page that is like no other is no template's. */
const FEW_PAGES = 5;
const MOST_SAMPLE_VALUES = 250_000;
const MOST_ITEMS = 400;
const ITEMS_PER_PAGE = 12;
const PRICE_NAME = /price|preis|prix|precio|prezzo|preço|prijs|pris|cena|цена|価格|价格|가격/i;
const LISTING_TYPES = /^(?:Collection|SearchResults)Page$/;
const DETAIL_TYPES = /Product|Recipe|Event|JobPosting|Book|Movie|Article|Posting/;

export function learnTables(pagesOfSite: Iterable<Sampled>): SiteTables {
  const sample = boundedSample(pagesOfSite);
  const kinds = learnKinds(sample.map(({ draft }) => draft));
  const byKind = Map.groupBy(sample, ({ draft }) => kindOf(draft, kinds));
  const groups = kinds.centres.map((_, kind) => byKind.get(kind) ?? []);
  const taken = new Set<string>();
  const pages = groups.map((group) => learnPageTable(group, sample.length < FEW_PAGES, kinds, taken));
  const listings = groups.flatMap((group, kind) => {
    const { isDetail, sections } = pages[kind] as PageTable;
    return isDetail
      ? []
      : group.flatMap(({ draft }) =>
          listingsOf(draft, kinds, sections).map(({ items }) =>
            items.map((item) => ({ url: item.url, unit: () => itemUnit(draft, item) })),
          ),
        );
  });
  return {
    kinds,
    pages,
    ...learnItemTables(listings, taken),
    furniture: membersOf(groups.flatMap(furnitureOf)),
  };
}

/** Very large pages end the sample early, so that its memory and its time are bounded too. */
function boundedSample(pages: Iterable<Sampled>): Sampled[] {
  const sample: Sampled[] = [];
  let room = MOST_SAMPLE_VALUES;
  for (const page of pages) {
    const { pieces, tables, stated } = page.draft;
    sample.push(page);
    room -= pieces.length + tables.reduce((sum, { rows, headers }) => sum + rows.length * headers.length, 0);
    room -= stated.listed.reduce((sum, { fields }) => sum + fields.length, 0);
    if (room < 0) break;
  }
  return sample;
}

function learnPageTable(group: Sampled[], isAlone: boolean, kinds: PageKinds, taken: Set<string>): PageTable {
  const drafts = group.map(({ draft }) => draft);
  const sections = sectionsOf(drafts, kinds);
  const stated = drafts.map(({ stated }) => stated.own.flatMap(({ fields }) => fields));
  const units = drafts.map((draft) => pageUnit(draft, sections, kinds));
  const columns =
    drafts.length > 1 || isAlone ? learnColumns(units, false, (record) => stated[record] ?? []) : undefined;
  const listings = new Map(drafts.map((draft) => [draft, listingsOf(draft, kinds, sections)]));
  const isListing =
    shareOf([...listings.values()], (own) => own.some(({ items }) => items.every(({ url }) => url))) > 0.5;
  const statesListing =
    shareOf(drafts, ({ stated }) => stated.own.some(({ type }) => LISTING_TYPES.test(type))) > 0.5;
  const isProduct =
    columns !== undefined &&
    hasOwnPrice(units, columns) &&
    !(isListing && (statesListing || drafts.length < 3));
  // For search engines, some shops state that a whole category is a product.
  const isCategory =
    !isProduct &&
    shareOf([...listings], ([draft, own]) => own.some(({ items }) => opensWithGoods(draft, items))) > 0.5;
  const type = isCategory
    ? ''
    : usual(drafts.map(({ stated }) => stated.own.find((record) => !/Page$|^$/.test(record.type))?.type));
  const isDetail = isProduct || (DETAIL_TYPES.test(type) && !(isListing && /Article/.test(type)));
  const name =
    type.replace('ProductGroup', 'Product') ||
    (isProduct ? 'product' : isListing ? 'listing' : plainNameOf(group, columns));
  return {
    name: distinctName(wordsOf(name).replaceAll(' ', '_') || 'page', taken),
    sections,
    columns,
    isDetail,
  };
}

/** A listing may have a price too, in its filter or its cart, but not another on each page. */
function hasOwnPrice(units: Unit[], columns: Columns): boolean {
  const names = new Set(
    columns.columns.filter(({ isPrice, name }) => isPrice && PRICE_NAME.test(name)).map(({ name }) => name),
  );
  if (names.size === 0) return false;
  const prices = units
    .slice(0, 20)
    .map((unit) => readColumns(unit, columns).fields.find(([name]) => names.has(name))?.[1]);
  return shareOf(prices, (price) => price) > 0.5 && new Set(prices).size >= Math.min(3, prices.length / 2);
}

function plainNameOf(group: Sampled[], columns: Columns | undefined): string {
  const folder = usual(
    group.map(({ url }) => /^\w+:\/\/[^/]+\/([a-z][a-z_-]{2,20})(?:[/?]|\.\w+\?)./i.exec(url)?.[1]),
  );
  return folder || (columns?.columns.some(({ name }) => name === 'date') ? 'post' : 'page');
}

/** What more than half have, or an empty string. */
function usual(all: (string | undefined)[]): string {
  const counts = countsOf(all);
  const top = counts.top();
  return top && counts.of(top) > all.length / 2 ? top : '';
}

/** The paths that most of a listing's items have. The same cards give one table, on whatever pages they stand. */
export function itemFeatures(units: Unit[]): Member {
  const counts = countsOf(
    units.slice(0, ITEMS_PER_PAGE).flatMap((unit) => [...new Set(unit.map(({ path }) => path))]),
  );
  const common = [...counts].filter(([, count]) => count >= Math.min(units.length, ITEMS_PER_PAGE) / 2);
  return { features: common.map(([path]) => path), family: 0 };
}

function learnItemTables(
  listings: { url?: string; unit(): Unit }[][],
  taken: Set<string>,
): Pick<SiteTables, 'items' | 'itemCentres'> {
  const perPage = Math.max(ITEMS_PER_PAGE, Math.ceil(MOST_ITEMS / listings.length));
  const samples = listings.map((items) =>
    items.slice(0, perPage).map(({ url, unit }) => ({ url, unit: unit() })),
  );
  const features = samples.map((items) => itemFeatures(items.map(({ unit }) => unit)));
  const itemCentres = findCentres(features);
  const byCentre = Map.groupBy(samples, (_, at) => nearestCentre(features[at] as Member, itemCentres));
  const items = itemCentres.map((_, centre) => {
    // An item that several listings hold would make its values look like labels.
    const distinct = new Map(
      (byCentre.get(centre) ?? []).flat().map(({ unit }) => [unit.map(({ text }) => text).join('\n'), unit]),
    );
    const columns = learnColumns([...distinct.values()].slice(0, 2 * MOST_ITEMS), true);
    return { name: columns.columns.length > 0 ? distinctName('items', taken) : '', columns };
  });
  return { itemCentres, items };
}

function furnitureOf(group: Sampled[]): string[] {
  const digests = group.flatMap(({ draft: { stated, tables } }) => [
    ...new Set([
      ...stated.own.filter(({ type }) => type).map(({ fields }) => digestOf(fields)),
      ...tables.map(({ rows }) => digestOf(rows)),
    ]),
  ]);
  return [...countsOf(digests)]
    .filter(([, count]) => count >= Math.max(3, 0.6 * group.length))
    .map(([digest]) => digest);
}
