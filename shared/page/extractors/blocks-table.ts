import { type BlockPlaces, blockPlaces, blockRows } from '../text/block-rows.ts';
import { defineSiteExtractor } from './extractor.ts';

export default defineSiteExtractor({
  table: 'blocks',
  description: 'The visible text of each document, block by block, with its area and its element',
  columns: {
    block_index: ['int', 'From 0, in reading order'],
    area_id: ['int', 'The innermost area that its first word is in'],
    kind: [
      'string',
      '`heading`, `paragraph`, `list_item`, `table_row`, `code`, `formula`, `quote` or `caption`',
    ],
    level: ['int', "A heading's level, or how deep an item or a quotation is nested, from 1"],
    is_main: ['boolean', 'Whether it is in `main_text`'],
    text: ['string', "As in `main_text`, with tabs between a row's cells"],
    selector: ['string', 'CSS that finds its element in `normalized.html`'],
    anchor: ['string', 'For a heading, the URL fragment that leads to it'],
  },
  extract: (page): BlockPlaces | null => blockPlaces(page.pageBlocks),
  finish: (places, { cooked, main }) => blockRows(cooked, main.isMain, places),
});
