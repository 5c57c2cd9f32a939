import { extractForms, type Form } from '../forms/forms.ts';
import { defineExtractor, type RowOf } from './extractor.ts';

const columns = {
  form_index: ['int', 'From 0, in document order'],
  kind: [
    'string',
    '`search`, `login`, `registration`, `recovery`, `contact`, `mailing_list`, `cart` or `other`',
  ],
  action: ['string', 'Absolute URL that it submits to'],
  method: ['string', '`GET` or `POST`'],
  fields: [
    'array<struct<name:string,type:string,label:string,value:string,options:array<string>>>',
    'Its controls, in document order',
  ],
} as const;

export function formRow({ index, ...form }: Form): RowOf<typeof columns> {
  return { form_index: index, ...form };
}

export default defineExtractor({
  table: 'forms',
  description: 'One row per form',
  columns,
  extract: (page) => extractForms(page.dom, page.url).map(formRow),
});
