import { type Element, escapeHtml } from '../dom/dom.ts';
import { elementsNamed, listedParts, ownText, type Parts } from './office-parts.ts';

const DAY_MS = 86_400_000;
/** A value further right follows its neighbour directly, so that a stray cell does not make every row huge. */
const MAX_GAP = 50;

interface Workbook {
  strings: string[];
  isDateStyle: boolean[];
  epoch: number;
}

/** Each sheet of an xlsx file as a heading and a table. */
export function workbookHtml(parts: Parts): string {
  const [properties] = elementsNamed(parts('xl/workbook.xml'), 'workbookPr');
  const workbook: Workbook = {
    strings: elementsNamed(parts('xl/sharedStrings.xml'), 'si').map(stringOf),
    isDateStyle: dateStyles(parts),
    epoch: /^(1|true)$/.test(properties?.attribs.date1904 ?? '')
      ? Date.UTC(1904, 0, 1)
      : Date.UTC(1899, 11, 30),
  };
  const sheets = listedParts(parts, 'xl/workbook.xml', 'sheet').map(({ entry, part }) => {
    const rows = elementsNamed(part, 'row')
      .map((row) => rowHtml(row, workbook))
      .join('');
    return rows && `<h2>${escapeHtml(entry.attribs.name ?? '')}</h2>\n<table>\n${rows}</table>\n`;
  });
  return sheets.join('');
}

/** Japanese Excel keeps the reading of what was typed beside it, in `rPh`. */
function stringOf(item: Element): string {
  const written = elementsNamed(item, 't').filter(({ parent }) => !(parent as Element).name.endsWith('rPh'));
  return written.map(ownText).join('');
}

function dateStyles(parts: Parts): boolean[] {
  const styles = parts('xl/styles.xml');
  const codes = new Map(
    elementsNamed(styles, 'numFmt').map(({ attribs }) => [attribs.numFmtId, attribs.formatCode]),
  );
  const formats = elementsNamed(styles, 'cellXfs').flatMap((list) => elementsNamed(list, 'xf'));
  return formats.map(({ attribs: { numFmtId = '' } }) => {
    const code = codes.get(numFmtId)?.replace(/"[^"]*"|\[[^\]]*\]|\\./g, '');
    return code === undefined ? /^(1[4-9]|2[0-27-9]|3[0-6]|5[0-8])$/.test(numFmtId) : /[ydh]/i.test(code);
  });
}

function rowHtml(row: Element, workbook: Workbook): string {
  let html = '';
  let filled = 0;
  let column = 0;
  for (const cell of elementsNamed(row, 'c')) {
    const letters = [...(/^[A-Z]{1,3}/.exec(cell.attribs.r ?? '')?.[0] ?? '')];
    column = letters.reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) || column + 1;
    const value = cellValue(cell, workbook);
    if (!value) continue;
    const gap = column - filled - 1;
    html += `${'<td></td>'.repeat(gap > 0 && gap <= MAX_GAP ? gap : 0)}<td>${escapeHtml(value)}</td>`;
    filled = column;
  }
  return html && `<tr>${html}</tr>\n`;
}

function cellValue(cell: Element, { strings, isDateStyle, epoch }: Workbook): string {
  const { t: type = 'n', s: style = '0' } = cell.attribs;
  const value = ownText(elementsNamed(cell, 'v')[0]);
  if (type === 'inlineStr') return stringOf(cell);
  if (value === '') return '';
  if (type === 's') return strings[Number(value)] ?? '';
  if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
  const number = Number(value);
  if (type !== 'n' || !Number.isFinite(number)) return value;
  if (!isDateStyle[Number(style)] || !(number >= 0 && number < 2.9e6))
    return String(Number(number.toPrecision(15)));
  const time = new Date(epoch + Math.round((number * DAY_MS) / 1000) * 1000).toISOString();
  return time.slice(number < 1 ? 11 : 0, Number.isInteger(number) ? 10 : 19).replace('T', ' ');
}
