import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, parseHtml } from '../../shared/page/dom/dom.ts';

export interface WebkbPage {
  role: string;
  university: string;
  url: string;
  dom: Document;
}

/** The pages of CMU's WebKB set. A file is named for its URL, and starts with its HTTP headers. */
export function* readWebkb(
  folder: string,
  isWanted: (role: string) => boolean = () => true,
): Generator<WebkbPage> {
  for (const path of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    const [role = '', university = '', name] = path.split('/');
    if (!name || !isWanted(role)) continue;
    const html = readFileSync(join(folder, path), 'latin1').replace(/^[\w-]+: .*?\r?\n\s*\r?\n/s, '');
    yield {
      role,
      university,
      url: name
        .replace('_', ':')
        .replaceAll('^', '/')
        .replace(/_(?=\d+\/)/, ':'),
      dom: parseHtml(html),
    };
  }
}
