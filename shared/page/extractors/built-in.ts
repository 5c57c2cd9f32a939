// `npm run reference` writes this file, from the files beside it whose names end in -table.ts.
import areasTable from './areas-table.ts';
import blocksTable from './blocks-table.ts';
import fieldsTable from './fields-table.ts';
import formsTable from './forms-table.ts';

// biome-ignore format: generated
export const BUILT_IN = [areasTable, blocksTable, fieldsTable, formsTable] as const;
