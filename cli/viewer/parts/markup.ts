/** The parts that screens are made of. `html` escapes every value that is not itself markup. */
import { html } from 'hono/html';

export type Markup = ReturnType<typeof html>;
export type Content = Markup | string | number | false | null | undefined | Content[];

/** The parameters of a screen's address. */
export type Query = Record<string, string | undefined>;

export interface Column<Row> {
  heading: string;
  cell(row: Row): Content;
  kind?: 'number' | 'wide';
}

export function address(
  path: string,
  query: Record<string, string | number | null | undefined> = {},
): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export function number(value: number): string {
  return value.toLocaleString('en');
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(share: number): string {
  return share.toLocaleString('en', { style: 'percent', maximumFractionDigits: 1 });
}

export function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const amount = (bytes / 1000 ** power).toLocaleString('en', { maximumSignificantDigits: 3 });
  return `${amount} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export function moment(time: string | number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

export function shorten(text: string, length: number): string {
  return text.length > length
    ? `${text
        .slice(0, length)
        .toWellFormed()
        .replace(/\uFFFD$/, '')}…`
    : text;
}

/** Crawled text, kept from reordering what stands around it. */
export function crawled(text: string, length = 300): Markup {
  return html`<bdi>${shorten(text, length)}</bdi>`;
}

export function urlText(url: string): Markup {
  return html`<span class="url">${crawled(readableUrl(url))}</span>`;
}

/** With the letters of other scripts as a browser shows them. Nothing invisible is unescaped. */
export function readableUrl(url: string): string {
  return url.replace(/(?:%[89A-F][\dA-F])+/g, (escapes) => {
    const text = Buffer.from(escapes.replaceAll('%', ''), 'hex').toString();
    return /^[\p{L}\p{M}\p{N}]+$/u.test(text) ? text : escapes;
  });
}

/** By `doc_key`, since an ID may mean another page once the crawl is published again. */
export function documentPath(key: string): string {
  return `/documents/${encodeURIComponent(key)}`;
}

export function documentLink({
  doc_key,
  title,
  url,
}: {
  doc_key: string;
  title: string;
  url: string;
}): Markup {
  return html`<a href="${documentPath(doc_key)}">${crawled(title.trim() || 'Untitled', 200)}</a>${urlText(url)}`;
}

/** Where the viewer says what happened to a URL. */
export function urlPath(url: string): string {
  return address('/documents', { q: url });
}

export function note(content: Content): Markup {
  return html`<p class="note">${content}</p>`;
}

export function alert(content: Content): Markup {
  return html`<p class="alert" role="alert">${content}</p>`;
}

/** Those without a value are left out. */
export function facts(kind: 'facts' | 'tiles', entries: [label: string, value: Content][]): Markup {
  const shown = entries.filter(([, value]) => value || value === 0);
  return html`<dl class="${kind}">${shown.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function table<Row>(label: string, rows: Row[], columns: Column<Row>[]): Markup {
  const cells = (row: Row): Markup[] =>
    columns.map(
      ({ heading, cell, kind }) => html`<td class="${kind}" data-heading="${heading}">${cell(row)}</td>`,
    );
  return html`<div class="table" role="region" aria-label="${label}" tabindex="0"><table>
    <thead><tr>${columns.map(({ heading, kind }) => html`<th scope="col" class="${kind}">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody>
  </table></div>`;
}

export function choice(
  label: string,
  name: string,
  options: [value: string, text: string][],
  query: Query,
  { submits = false } = {},
): Markup {
  const option = ([value, text]: [string, string]): Markup =>
    html`<option value="${value}" ${value === query[name] && 'selected'}>${shorten(text, 80)}</option>`;
  return html`<label>${label}<select name="${name}" ${submits && 'data-submits'}>${options.map(option)}</select></label>`;
}

export function hiddenFields(values: Query): Markup[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value ? html`<input type="hidden" name="${name}" value="${value}">` : [],
  );
}

export function tabs(label: string, links: [href: string, text: Content, isCurrent: boolean][]): Markup {
  return html`<nav class="tabs" aria-label="${label}">${links.map(
    ([href, text, isCurrent]) =>
      html`<a href="${href}" aria-current="${isCurrent ? 'page' : 'false'}">${text}</a>`,
  )}</nav>`;
}
