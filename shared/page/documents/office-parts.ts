import { posix } from 'node:path';
import { isTag, isText } from 'domhandler';
import { unzipSync } from 'fflate';
import { parseDocument } from 'htmlparser2';
import { type AnyNode, type Document, type Element, PageLimitError, walk } from '../dom/dom.ts';

export const MAX_XML_BYTES = 32 * 2 ** 20;

/** An XML part of a zipped document by its path. A part that is not there is an empty document. */
export type Parts = (path: string) => Document;

export function openParts(zip: Uint8Array): Parts {
  let total = 0;
  const files = unzipSync(zip, {
    filter: ({ name, originalSize }) => {
      if (!/\.(xml|rels)$/.test(name)) return false;
      total += originalSize;
      if (total > MAX_XML_BYTES)
        throw new PageLimitError(`The document holds over ${MAX_XML_BYTES} bytes of XML`);
      return true;
    },
  });
  return (path) => parseDocument(new TextDecoder().decode(files[path]), { xmlMode: true });
}

/** The outermost elements of a name. Some writers give a prefix to names that usually have none. */
export function elementsNamed(root: AnyNode, name: string): Element[] {
  const found: Element[] = [];
  walk(root, (node) => {
    if (!isTag(node) || !(node.name === name || node.name.endsWith(`:${name}`))) return true;
    found.push(node);
    return false;
  });
  return found;
}

export function ownText(element: Element | undefined): string {
  return element?.children.map((child) => (isText(child) ? child.data : '')).join('') ?? '';
}

/** The slides or sheets that a main part lists, in its order, which is not that of the file names. */
export function listedParts(
  parts: Parts,
  main: string,
  entryName: string,
): { entry: Element; part: Document }[] {
  const { dir, base } = posix.parse(main);
  const relations = elementsNamed(parts(`${dir}/_rels/${base}.rels`), 'Relationship');
  const targets = new Map(relations.map(({ attribs }) => [attribs.Id, attribs.Target ?? '']));
  const entries = new Map(
    elementsNamed(parts(main), entryName).map((entry) => [
      posix.resolve('/', dir, targets.get(entry.attribs['r:id']) ?? ''),
      entry,
    ]),
  );
  return [...entries].map(([path, entry]) => ({ entry, part: parts(path.slice(1)) }));
}
