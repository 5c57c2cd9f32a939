import type { Area } from '../layout/areas.ts';
import { defineExtractor, type RowOf } from './extractor.ts';

const columns = {
  area_id: ['int', 'From 0, the whole page; parents come before their children'],
  parent_id: ['int', 'The area around it'],
  role: [
    'string',
    '`main`, `title`, `navigation`, `header`, `footer`, `sidebar`, `comments`, `advertisement` or `form`',
  ],
  x: ['double', "Left edge in CSS pixels. A cached page has its template's appearance, a `dom` page none"],
  y: ['double', 'Top edge'],
  width: ['double', 'Width'],
  height: ['double', 'Height'],
  grid_column: ['int', "First column in the grid that its siblings' edges draw, from 0"],
  grid_row: ['int', 'First row in that grid'],
  grid_columns: ['int', 'Columns that it spans'],
  grid_rows: ['int', 'Rows that it spans'],
  background: ['string', 'Colour as #rrggbb'],
  font_size: ['double', 'Mean over its characters, in CSS pixels'],
  font_weight: ['double', 'Mean over its characters'],
  italic: ['double', 'Share of its characters in italics'],
  underlined: ['double', 'Share of its characters that is underlined'],
  coherence: ['double', 'Degree of coherence, from 1 to 10'],
} as const;

export function areaRow({ id, parentId, role, rect, cell, font, ...area }: Area): RowOf<typeof columns> {
  return {
    area_id: id,
    parent_id: parentId,
    role,
    ...rect,
    grid_column: cell?.column,
    grid_row: cell?.row,
    grid_columns: cell?.columns,
    grid_rows: cell?.rows,
    background: area.background,
    font_size: font?.size,
    font_weight: font?.weight,
    italic: font?.italic,
    underlined: font?.underlined,
    coherence: area.coherence,
  };
}

export default defineExtractor({
  table: 'areas',
  description: 'The tree of visual areas of each document',
  columns,
  extract: (page) => page.areas.areas.map(areaRow),
});
