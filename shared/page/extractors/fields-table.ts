import { readDraft } from '../fields/draft/draft.ts';
import { fieldRows } from '../fields/page-records.ts';
import { learnTables, type SiteTables } from '../fields/site-tables.ts';
import { defineSiteExtractor } from './extractor.ts';

export default defineSiteExtractor({
  table: 'fields',
  description:
    'One row per value that a page states, or fills into its template. `sitefold tables` gives a column for each name',
  columns: {
    record: ['int', '0 for the page itself; from 1 for its repeated items and the rows of its data tables'],
    source: ['string', '`json-ld`, `microdata`, `opengraph`, `table` or `template`'],
    name: [
      'string',
      'Such as `Publisher`, `price` or `Product.offers.price`. A list gives several rows of one name',
    ],
    value: ['string', 'As the page writes it'],
    table_name: ['string', 'The table that the record belongs to; unique within the site'],
    position: ['int', "The value's place among those of its page, from 0"],
  },
  extract: readDraft,
  learn: learnTables,
  finish: (draft, _page, site: SiteTables) => fieldRows(draft, site),
});
