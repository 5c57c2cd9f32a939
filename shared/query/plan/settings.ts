import { z } from 'zod';
import { knownLocale } from '../../page/language/locales.ts';

/** What a plan may say about how it is run. Where it may connect is never the plan's to say. */
export const querySettings = z.strictObject({
  cacheDays: z.number().min(0).default(0).describe('Use cached pages up to this age without asking the site'),
  offline: z.boolean().default(false).describe('Read pages of any age from the cache, and make no request'),
  asOf: z
    .union([z.iso.date(), z.iso.datetime({ offset: true })], 'expected a date such as 2026-01-31')
    .optional()
    .meta({
      type: 'string',
      unit: 'date',
      description: 'Read the cache as it was then, and make no request',
    }),
  locale: z
    .string()
    .refine((tag) => knownLocale(tag), 'expected a locale such as de or en-GB')
    .optional()
    .meta({
      type: 'string',
      unit: 'locale',
      description: "How numbers and dates are written, whatever a page's language",
    }),
  acceptChange: z
    .boolean()
    .default(false)
    .describe(
      'Take a result that has lost rows or a column since the last good run, or whose join matched nothing',
    ),
  optimizer: z
    .enum(['wide', 'narrow'])
    .default('wide')
    .describe('`wide` runs identical chains once; `narrow` runs one for each row'),
  concurrency: z.int().min(1).max(256).default(32).describe('Most rows that one clause fetches for at once'),
  retries: z
    .int()
    .min(0)
    .max(20)
    .default(3)
    .describe('Further tries of a failed chain before the query fails'),
});

export type QuerySettings = z.output<typeof querySettings>;
