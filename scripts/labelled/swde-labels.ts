import { readFileSync } from 'node:fs';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';

/** By page. A label is a text node's markup, and a page has several where it states the value in several places. */
export function readSwdeLabels(path: string): Map<string, string[]> {
  const lines = readFileSync(path, 'utf8').split(/\r?\n/).slice(2);
  const decoded = (label: string): string => textOf(parseHtml(label));
  return new Map(
    lines.map((line) => {
      const [id = '', count, ...labels] = line.split('\t');
      return [id, count === '0' ? [] : labels.map(decoded)];
    }),
  );
}
