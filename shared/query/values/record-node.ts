import { isTag } from 'domhandler';
import type { Element } from '../../page/dom/dom.ts';
import { type TableRecords, tableRecords } from '../../page/text/table-records.ts';
import type { Json } from '../plan/plan.ts';
import { MarkupNode } from './markup-node.ts';
import { PageNode, type PageOrigin, type Pivot } from './values.ts';

const read = new WeakMap<Element, TableRecords>();

function recordsIn(table: Element): TableRecords {
  const records = read.get(table) ?? tableRecords(table);
  read.set(table, records);
  return records;
}

/** A row of a table. Selectors are the table's headers, and find cells. */
export class RecordNode extends PageNode {
  readonly page: PageOrigin;
  readonly #table: MarkupNode;
  readonly #index: number;

  constructor(table: MarkupNode, index: number) {
    super();
    this.page = table.page;
    this.#table = table;
    this.#index = index;
  }

  /** The records of a table, or of the first table within an element. */
  static allIn(node: PageNode): RecordNode[] {
    if (!(node instanceof MarkupNode)) return [];
    const table = isTag(node.node) && node.node.name === 'table' ? node : node.findAll('table')[0];
    return table ? recordsIn(table.node as Element).rows.map((_, index) => new RecordNode(table, index)) : [];
  }

  findAll(header: string): PageNode[] {
    const cells = this.#cells();
    const found =
      cells.find(([name]) => name === header) ?? cells.find(([name]) => folded(name) === folded(header));
    return found?.[1] ? [found[1]] : [];
  }

  children(header?: string): PageNode[] {
    return header === undefined ? this.#cells().flatMap(([, cell]) => cell ?? []) : this.findAll(header);
  }

  code(): string {
    return JSON.stringify(this.toJson());
  }

  text(): string {
    return this.children()
      .map((cell) => cell.text())
      .join(' ');
  }

  ownText(): null {
    return null;
  }

  attr(): null {
    return null;
  }

  link(): null {
    return null;
  }

  boilerpipe(): null {
    return null;
  }

  language(): string | undefined {
    return this.#table.language();
  }

  toJson(): Json {
    return Object.fromEntries(this.#cells().map(([name, cell]) => [name, cell?.text() ?? null]));
  }

  toPivot(): Pivot {
    const table = this.#table.toPivot();
    return 'node' in table ? { ...table, record: this.#index } : { value: this.toJson() };
  }

  #cells(): [header: string, cell: MarkupNode | undefined][] {
    const { headers, rows } = recordsIn(this.#table.node as Element);
    const cells = rows[this.#index] ?? [];
    return headers.map((header, at) => [header, cells[at] && new MarkupNode(this.#table.markup, cells[at])]);
  }
}

/** "Unit price" answers to unitPrice, also with a footnote's mark or a sorting arrow after it. */
function folded(header: string): string {
  return header
    .toLowerCase()
    .replace(/\[\w{1,3}\]/g, '')
    .replace(/[^\p{L}\p{Nd}\p{Sc}%#]/gu, '');
}
