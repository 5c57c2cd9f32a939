import { z } from 'zod';
import { DEFAULT_RENDER_MEMORY_MB } from '../shared/hosts/aws/prices.ts';
import { BUDGETS, networkSettings, settingsSchema } from '../shared/schema/settings.ts';
import { MB_PER_CORE } from '../shared/storage/aws/resources.ts';

const memoryMb = (least: number): z.ZodInt => z.int().min(least).max(10_240);
const budgets = Object.fromEntries(BUDGETS.map((name) => [name, true])) as Record<
  (typeof BUDGETS)[number],
  true
>;

/** The defaults fit a new account: 10 concurrent runs, and 3,008 MB for a function. */
export const optionsSchema = z.strictObject({
  concurrency: z
    .int()
    .min(2)
    .max(1000)
    .default(3)
    .describe('Most turns, or publishing tasks, that run at once'),
  crawlMemoryMb: memoryMb(1024)
    .default(MB_PER_CORE)
    .describe('For `crawl` and `query`; each 1,769 MB is one core'),
  renderMemoryMb: memoryMb(1024).default(DEFAULT_RENDER_MEMORY_MB).describe('For `render`'),
  publishMemoryMb: memoryMb(3008).default(3008).describe('For `publish`'),
  network: networkSettings.shape.network,
  contact: networkSettings.shape.contact,
  ...settingsSchema.pick(budgets).shape,
  bucket: z
    .string()
    .regex(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/, "expected a bucket's name, with no s3://")
    .optional()
    .describe("An earlier stack's bucket, to use with its collections in place of a new one"),
  scanLimitGb: z.number().min(0.01).default(100).describe('Most data that one Athena query may scan'),
  alarmEmail: z.email().optional().describe('Where alarms are sent'),
  readableBuckets: z
    .array(
      z.string().regex(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](\/[^*?$]*)?$/, 'expected BUCKET or BUCKET/PREFIX'),
    )
    .default([])
    .describe('Buckets, or folders of buckets, that queries and builds may read'),
  extensions: z
    .string()
    .optional()
    .describe('A module with your own extractors, query actions and functions'),
});

export type SitefoldProps = z.input<typeof optionsSchema>;
export type Options = z.output<typeof optionsSchema>;
