import { defineExtractor } from '../../../../shared/page/extractors/extractor.ts';
import { defineFunction } from '../../../../shared/query/index.ts';

export const shout = defineFunction('shout', (text) => `${text.toUpperCase()}!`);

export const anchors = defineExtractor({
  table: 'anchors',
  columns: { text: 'string' },
  extract: (page) => page.findAll('a').map(({ text }) => ({ text })),
});
