import type { DuckDBInstance } from '@duckdb/node-api';
import { type Column, DUCKDB_TYPES } from '../schema/tables.ts';

/** An empty in-memory database that never downloads or loads an extension, and spills only into `scratch`. */
export async function openDatabase(
  scratch: string,
  options: Record<string, string> = {},
): Promise<DuckDBInstance> {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  return DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    allow_community_extensions: 'false',
    home_directory: scratch,
    temp_directory: scratch,
    ...options,
  });
}

export function sqlText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** DuckDB reads every path as a pattern. */
export function sqlPath(path: string): string {
  return sqlText(path.replace(/[*?[]/g, '[$&]'));
}

/** The `columns` argument of `read_json` and `read_csv`. */
export function sqlColumns(columns: Pick<Column, 'name' | 'type'>[]): string {
  return `{${columns.map(({ name, type }) => `${sqlText(name)}: ${sqlText(DUCKDB_TYPES[type])}`).join(', ')}}`;
}

/** What DuckDB needs in order to read the statements of publishing as Trino does. */
export const TRINO_DIALECT: string = `
  SET GLOBAL integer_division = true;
  CREATE MACRO hamming_distance(a, b) AS hamming(a, b);
  CREATE MACRO regexp_like(text, pattern) AS regexp_matches(text, pattern)`;

export function sqlList(texts: readonly string[]): string {
  return `(${texts.map(sqlText).join(', ')})`;
}
