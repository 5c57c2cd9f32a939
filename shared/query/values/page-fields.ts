import { Page } from '../../page/extractors/page.ts';
import { fieldsOfPage } from '../../page/fields/page-records.ts';
import { domAreas } from '../../page/layout/dom-areas.ts';
import { type Markup, MarkupNode } from './markup-node.ts';
import type { PageField, PageNode } from './values.ts';

type FieldRecord = Record<string, string | string[]>;

const read = new WeakMap<Markup, PageField[]>();

/** A collection's page has the fields that its whole site gave it. Any other is read by itself. */
function fieldsOf(node: PageNode): PageField[] {
  if (!(node instanceof MarkupNode) || node.markup.isXml) return [];
  const { markup } = node;
  const { dom, page } = markup;
  const fields = page.fields ?? read.get(markup) ?? fieldsOfPage(new Page(page.uri, dom, domAreas(dom)));
  read.set(markup, fields);
  return fields;
}

/** The page's own record first, and then its items. A name that comes with several values has a list. */
export function recordsOf(node: PageNode): [own: FieldRecord, ...items: FieldRecord[]] {
  const byRecord = Map.groupBy(fieldsOf(node), ({ record }) => record);
  const recordOf = (fields: PageField[] = []): FieldRecord =>
    Object.fromEntries(
      [...Map.groupBy(fields, ({ name }) => name)].map(([name, own]) => {
        const values = [...new Set(own.map(({ value }) => value))];
        return [name, values.length === 1 ? (values[0] as string) : values];
      }),
    );
  const items = [...byRecord].filter(([record]) => record > 0).sort(([a], [b]) => a - b);
  return [recordOf(byRecord.get(0)), ...items.map(([, fields]) => recordOf(fields))];
}

/** Its first value. Letter case does not matter. */
export function fieldOf(node: PageNode, name: string): string | null {
  const own = fieldsOf(node).filter(({ record }) => record === 0);
  const field =
    own.find((each) => each.name === name) ??
    own.find((each) => each.name.toLowerCase() === name.toLowerCase());
  return field?.value ?? null;
}
