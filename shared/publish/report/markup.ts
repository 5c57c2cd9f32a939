import { escapeHtml } from '../../page/dom/dom.ts';

/** A number with a whole is shown as a count, and then as a percentage with a bar. */
export type Cell = string | number | null | { count: number; of: number };

export const STYLE = `
:root { color-scheme: light dark; --ink: light-dark(#1c2430, #e4e8ee); --faint: light-dark(#5d6877, #9aa5b4);
  --line: light-dark(#dde2e9, #343c48); --first: light-dark(#1f6fb5, #6db1ee) }
body { max-width: 68rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; color: var(--ink);
  background: light-dark(#fff, #161a20); font: 15px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 1.7rem }
h2 { margin: 2.4rem 0 1rem; padding-bottom: .3rem; border-bottom: 2px solid var(--ink); font-size: 1.15rem }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 26rem), 1fr)); gap: 1.8rem 3rem; align-items: start }
figure { margin: 0; min-width: 0; overflow-x: auto; break-inside: avoid }
figure.wide { grid-column: 1 / -1 }
figcaption { margin-bottom: .4rem; font-weight: 600 }
.note { margin: .4rem 0 0; color: var(--faint); font-size: .87rem }
dl { display: flex; flex-wrap: wrap; gap: 1rem 3rem; margin: 1.5rem 0 0 }
dt { color: var(--faint) } dd { margin: 0; font-size: 1.5rem; font-weight: 600 }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .18rem .5rem; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap }
th { color: var(--faint); font-weight: 500 }
tr > :first-child { padding-left: 0; text-align: left; white-space: normal; overflow-wrap: anywhere }
td.share { width: 5.5rem; background: linear-gradient(90deg, color-mix(in srgb, var(--first) 30%, transparent) var(--share), transparent 0)
  0 50% / 100% 70% no-repeat }`;

export function formatNumber(value: number | null): string {
  if (value === null) return '–';
  const [whole = '', fraction] = (Number.isInteger(value) ? String(value) : value.toFixed(2)).split('.');
  return whole.replace(/\B(?=(\d{3})+$)/g, ',') + (fraction ? `.${fraction}` : '');
}

export function percent(count: number, of: number): string {
  return `${(of > 0 ? (100 * count) / of : 0).toFixed(2)}%`;
}

export function section(title: string, figures: string[]): string {
  return `<h2>${escapeHtml(title)}</h2>\n<section>\n${figures.join('\n')}\n</section>`;
}

/** `body` is markup. */
export function figure(
  caption: string,
  body: string,
  { note, isWide }: { note?: string; isWide?: boolean } = {},
): string {
  const footer = note ? `<p class="note">${escapeHtml(note)}</p>` : '';
  return `<figure${isWide ? ' class="wide"' : ''}><figcaption>${escapeHtml(caption)}</figcaption>${body}${footer}</figure>`;
}

export function table(header: string[], rows: Cell[][]): string {
  if (rows.length === 0) return '<p class="note">None.</p>';
  const head = header.map((name) => `<th>${escapeHtml(name)}</th>`).join('');
  const body = rows.map((cells) => `<tr>${cells.map(cellOf).join('')}</tr>`).join('\n');
  return `<table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table>`;
}

function cellOf(cell: Cell): string {
  if (typeof cell === 'string') return `<td>${escapeHtml(cell)}</td>`;
  if (typeof cell === 'number' || cell === null) return `<td>${formatNumber(cell)}</td>`;
  const share = percent(cell.count, cell.of);
  return `<td>${formatNumber(cell.count)}</td><td class="share" style="--share:${share}">${share}</td>`;
}
