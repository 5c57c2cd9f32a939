import { hashOf } from './draft/element-names.ts';

const LONGEST_NAME = 40;

/** Of its size and its first rows. */
export function digestOf(rows: string[][]): string {
  return `${rows.length} ${hashOf(rows.slice(0, 8).flat().join('\t').slice(0, 2000)).toString(36)}`;
}

/** Data tables with the same headers are one table, on whatever pages they stand. */
export function nameOfHeaders(headers: string[]): string {
  const words =
    headers
      .join(' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const name = words.join('_');
  return name.length > LONGEST_NAME || words.length < 2
    ? `${[...name].slice(0, LONGEST_NAME - 6).join('')}_${hashOf(headers.join('\t')).toString(36).slice(0, 5)}`
    : name;
}
