import { parseHtml } from '../../../shared/page/dom/dom.ts';
import fields from '../../../shared/page/extractors/fields-table.ts';
import { Page } from '../../../shared/page/extractors/page.ts';
import { domAreas } from '../../../shared/page/layout/dom-areas.ts';

const stored = (value) => JSON.parse(JSON.stringify(value));
const drafts = new WeakMap();

export function draftOf(page) {
  if (!drafts.has(page)) {
    const dom = parseHtml(page.html);
    drafts.set(page, stored(fields.extract(new Page(page.url, dom, domAreas(dom)))));
  }
  return drafts.get(page);
}

/** Learns from a sample, and gives the function from a page to its rows of `fields`. */
export function learn(sample) {
  const evidence = stored(fields.learn(sample.map((page) => ({ url: page.url, draft: draftOf(page) }))));
  return (page) => fields.finish(draftOf(page), page, evidence);
}

/** By number. A name that comes several times has a list. */
export function recordsOf(rows) {
  const records = [{}];
  for (const { record, name, value, table_name } of rows) {
    records[record] ??= {};
    const own = Object.assign(records[record], { table: table_name });
    own[name] = name in own ? [own[name], value].flat() : value;
  }
  return records;
}
