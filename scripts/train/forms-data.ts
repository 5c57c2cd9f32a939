import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, parseHtml } from '../../shared/page/dom/dom.ts';
import type { FormKind } from '../../shared/page/forms/form-kinds.ts';
import { type FormMarkup, readFormMarkup } from '../../shared/page/forms/form-markup.ts';
import { domainOf } from '../../shared/web/urls.ts';

export interface LabelledPage {
  url: string;
  domain: string;
  dom: Document;
  forms: { kind: FormKind; markup: FormMarkup }[];
}

/** Formasaurus's codes, with its own simplification. Unlabelled and skipped forms have none. */
const KINDS: Record<string, FormKind> = {
  s: 'search',
  l: 'login',
  r: 'registration',
  p: 'recovery',
  c: 'contact',
  m: 'mailing_list',
  b: 'cart',
  o: 'other',
  P: 'other',
  V: 'other',
  N: 'other',
  C: 'other',
};

/** The pages in a copy of the `formasaurus/data` folder. */
export function* readFormasaurus(folder: string): Generator<LabelledPage> {
  const index: Record<string, { url: string; forms: string[] }> = JSON.parse(
    readFileSync(join(folder, 'index.json'), 'utf8'),
  );
  for (const [file, { url, forms: codes }] of Object.entries(index)) {
    const dom = parseHtml(readFileSync(join(folder, file), 'utf8'));
    const all = readFormMarkup(dom);
    // The labels go by position, and were made with a parser that keeps nested forms.
    if (all.length !== codes.length) continue;
    const forms = all.flatMap((markup, position) => {
      const kind = KINDS[codes[position] ?? ''];
      return kind ? { kind, markup } : [];
    });
    yield { url, domain: domainOf(URL.parse(url)?.hostname ?? url), dom, forms };
  }
}
