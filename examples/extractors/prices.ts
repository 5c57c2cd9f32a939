import { defineExtractor } from 'sitefold';

export default defineExtractor({
  table: 'prices',
  description: 'Each price that a page shows',
  columns: { amount: 'double', currency: ['string', 'The sign in front of the amount'] },
  extract: (page) =>
    page.findAll('.price').map(({ text }) => ({
      amount: Number.parseFloat(text.replace(/[^\d.]/g, '')),
      currency: text.match(/\p{Sc}/u)?.[0],
    })),
});
