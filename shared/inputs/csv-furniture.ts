/** Rows that a spreadsheet has for its reader, and that would be wrong as data: units and totals. */
import { InputError } from '../errors.ts';

const ROWS_COMPARED = 20;
const NUMBER = /^[-−+(]?\p{Sc}? ?\d[\d.,' ]*(?:e[+-]?\d+)? ?[\p{Sc}%)]?$/iu;
const NO_VALUE = /^(?:[-–—?]+|n\/?a|null|none|nan)$/i;
const UNIT =
  /^(?:[([].*[)\]]|[\p{Sc}%‰]|°[CF]?|EUR|USD|GBP|JPY|CHF|[kmc]?[gml][²³23]?|lbs?|oz|pcs|units?|days?|円)$/u;
const TOTAL =
  /^(?:(?:grand )?totals?|total général|totale|totaal|sum|summe|gesamt(?:summe|ergebnis)?|suma|итого|合計|総計|合计|총계|average|mean)(?: ?[:(].*)?$/i;
const SUBTOTAL = /^(?:sub-?total|zwischensumme|sous-total|小計|小计)(?!\p{L})/iu;

export interface NumberedRow {
  line: number;
  row: Record<string, string | null>;
}

/** Passes the rows on, and throws for one of units under the header or of totals. Each could also be data. */
export async function* withoutFurniture(
  rows: AsyncIterable<NumberedRow>,
  location: string,
): AsyncIterable<NumberedRow> {
  const refusal = ({ line, row }: NumberedRow, kind: string): InputError => {
    const shown = JSON.stringify(filledIn(row).join(', ').slice(0, 80));
    return new InputError(
      `${location}: line ${line}, ${shown}, looks like a row of ${kind}; delete it, or give fromCsv { everyRow: true } if it is data`,
    );
  };
  const first: NumberedRow[] = [];
  const sums = new Map<string, number>();
  let last: NumberedRow | undefined;
  for await (const next of rows) {
    if (first.length < ROWS_COMPARED) first.push(next);
    if (isLabelled(next, SUBTOTAL)) throw refusal(next, 'totals');
    for (const [name, cell] of Object.entries(last?.row ?? {}))
      sums.set(name, (sums.get(name) ?? 0) + Number(cell));
    last = next;
    yield next;
  }
  if (first[0] && holdsUnits(first)) throw refusal(first[0], 'units');
  if (last && first.length > 1 && (isLabelled(last, TOTAL) || (first.length > 2 && addsUp(last, sums))))
    throw refusal(last, 'totals');
}

function filledIn(row: NumberedRow['row']): string[] {
  return Object.values(row).filter((cell) => cell !== null);
}

/** The label, and nothing but numbers beside it. */
function isLabelled({ row }: NumberedRow, label: RegExp): boolean {
  const [head = '', ...rest] = filledIn(row);
  return (
    label.test(head) && rest.length > 0 && rest.every((cell) => NUMBER.test(cell) || NO_VALUE.test(cell))
  );
}

/** A row of totals with no label: its columns of text are empty, and the others hold their sums. */
function addsUp({ row }: NumberedRow, sums: Map<string, number>): boolean {
  const cells = Object.entries(row);
  const isSum = (name: string, cell: string): boolean =>
    Number(cell) !== 0 && Math.abs(Number(cell) - (sums.get(name) ?? 0)) < 1e-6;
  return (
    cells.some(([name, cell]) => cell === null && Number.isNaN(sums.get(name))) &&
    cells.every(([name, cell]) => cell === null || isSum(name, cell))
  );
}

/** The first row has no number where all the others do, and either names a unit or has nothing else. */
function holdsUnits([first, ...others]: NumberedRow[]): boolean {
  const cells = Object.entries(first?.row ?? {}).flatMap(([name, cell]) => {
    const below = others.flatMap(({ row }) => row[name] ?? []);
    return cell === null
      ? []
      : [{ cell, isNumeric: below.length > 0 && below.every((each) => NUMBER.test(each)) }];
  });
  const numeric = cells.filter(({ isNumeric }) => isNumeric).map(({ cell }) => cell);
  if (numeric.length === 0 || numeric.some((cell) => NUMBER.test(cell))) return false;
  const isBare = Object.keys(first?.row ?? {}).length > 1 && numeric.length === cells.length;
  return isBare || numeric.some((cell) => UNIT.test(cell));
}
