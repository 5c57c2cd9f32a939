import { domainToASCII } from 'node:url';
import { select } from 'cheerio-select';
import { z } from 'zod';
import { InputError } from '../errors.ts';
import { discoverySettings } from './discovery-settings.ts';
import { extractorShape } from './extractor-shapes.ts';

/** A round's plan names what each lane sent to each other, and with more lanes it outgrows the tick's memory. */
export const MOST_LANES = 256;

const count = (least: number, most = Number.MAX_SAFE_INTEGER): z.ZodInt => z.int().min(least).max(most);
const language = z
  .string()
  .toLowerCase()
  .regex(/^[a-z]{2,3}$/, 'expected a language code such as ja or en');
const pattern = z.string().refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, 'expected a regular expression');

const siteRule = z.strictObject({
  sites: z
    .string()
    .toLowerCase()
    .regex(/^(seeds|others|\.[^\s/]+)$/, 'expected seeds, others or a suffix such as .jp')
    .describe('`seeds`, a suffix of the host such as `.jp`, or `others`'),
  maxDepth: count(0).describe("Most hops from the site's top page"),
  probe: z
    .strictObject({
      pages: count(1, 1000).describe('Pages to try'),
      language: language.describe('Such as `ja`'),
    })
    .optional()
    .describe('Keep the site only if one of its first `pages` pages is in `language`'),
});

const selector = z
  .string()
  .trim()
  .min(1)
  .refine((source) => {
    try {
      return Boolean(select(source, []));
    } catch {
      return false;
    }
  }, 'expected a CSS selector');

const contentRule = z
  .strictObject({
    site: z
      .string()
      .trim()
      .toLowerCase()
      .overwrite(hostOfSite)
      .regex(/^[^\s/*]+$/, 'expected a host such as example.com, or a suffix such as .example.com')
      .optional()
      .describe('A host, or a suffix such as `.example.com`. Without it the rule is for every site'),
    content: selector.optional().describe('The main text is what this CSS selector finds'),
    except: selector.optional().describe('What this one finds is no main text'),
  })
  .refine(({ content, except }) => content ?? except, 'expected content, except or both');

/** A site may be typed as its address, or with a star for its subdomains. */
function hostOfSite(typed: string): string {
  const site = typed.replace(/^https?:\/\/|\/$/g, '').replace(/^\*\./, '.');
  return site.replace(/[^.:]+/g, (label) => (/[^\x20-\x7e]/.test(label) ? domainToASCII(label) : label));
}

/** How requests are made. `query` and `extract` take these too. */
export const networkSettings = z.strictObject({
  network: z
    .enum(['public', 'any', 'loopback'])
    .default('public')
    .describe(
      "Addresses that may be contacted; on one machine `public` also allows the seeds' own host and port",
    ),
  delay: count(0, 3_600_000).default(1000).meta({
    unit: 'ms',
    description:
      "Pause between requests to a host, an eighth of it for stylesheets; 0 leaves only the server's own wishes",
  }),
  contact: z
    .string()
    .regex(/^[\x20-\x7e]{1,200}$/, 'expected a URL or an e-mail address in ASCII')
    .optional()
    .describe('URL or e-mail address that the user agent gives to site owners'),
  fetchTimeout: count(1, 300_000)
    .default(30_000)
    .meta({ unit: 'ms', description: 'Longest time for one whole fetch' }),
  maxBodyBytes: count(1, 1 << 28)
    .default(16 << 20)
    .meta({ unit: 'bytes', description: 'Largest body as received; it may decompress to four times this' }),
});

/** The one definition of the flags, the job file's keys and the reference page. */
export const settingsSchema = z.strictObject({
  scope: z
    .enum(['site', 'prefix', 'domain', 'any'])
    .default('site')
    .describe(
      "Links to follow: the seed's host with its www and https twins, its folder, its domain, or all",
    ),
  include: z
    .array(pattern)
    .default([])
    .meta({ unit: 'regex', description: 'Follow only URLs that match one of these' }),
  exclude: z
    .array(pattern)
    .default([])
    .meta({ unit: 'regex', description: 'Follow no URL that matches one of these' }),
  maxPages: count(1).default(100_000).describe('Most documents in the crawl'),
  maxPagesPerSite: count(1, 9_999_999).default(100_000).describe('Most documents from one site'),
  maxDepth: count(0).default(1000).describe('Most links between a seed and a page'),
  maxMinutes: count(1).default(43_200).describe('Longest time to crawl before publishing what there is'),
  maxRenders: count(0).default(100_000).describe('Most pages that Chromium lays out in the crawl'),
  maxRendersPerSite: count(0).default(5000).describe('Most pages of one site that Chromium lays out'),
  maxTemplatesPerSite: count(0, 1000).default(200).describe('Most templates kept for one site'),
  ...networkSettings.shape,
  sitemaps: z
    .enum(['listed', 'guess', 'never'])
    .default('guess')
    .describe('Read the sitemaps that robots.txt lists or, with `guess`, /sitemap.xml when it lists none'),
  render: z
    .enum(['miss', 'always', 'never'])
    .default('miss')
    .describe('When Chromium lays a page out: for a template not seen before, always, or never'),
  js: z
    .enum(['auto', 'always', 'never'])
    .default('auto')
    .describe("When a page's scripts run; `auto` is for pages that are empty without them"),
  coherence: count(1, 10).default(6).describe('Permitted degree of coherence; higher gives smaller areas'),
  auditPercent: z
    .number()
    .min(0)
    .max(100)
    .default(1)
    .describe('Share of cache hits that is rendered and compared'),
  templateDays: count(0).default(30).describe('Age at which the templates of earlier crawls expire'),
  languages: z
    .array(language)
    .default([])
    .meta({ unit: 'code', description: 'Keep only pages in these languages' }),
  office: z.boolean().default(false).describe('Also collect PDF and Office documents'),
  skipOptOuts: z.boolean().default(false).describe('Leave out pages that opt out of text mining or AI use'),
  fetchAll: z
    .boolean()
    .default(false)
    .describe('Also fetch the URLs of patterns that have led only to `noindex` pages and copies'),
  skipQueries: z.boolean().default(false).describe('Follow no URL that has a query'),
  ports: z
    .array(count(1, 65_535))
    .default([])
    .meta({ unit: 'port', description: 'Follow only URLs on these ports' }),
  rules: z
    .array(siteRule)
    .default([])
    .describe('Rules per class of site, in place of `scope`. The first that fits a site holds'),
  selectors: z
    .array(contentRule)
    .optional()
    .describe('What is and is not content, per site. The first that fits a site holds'),
  discovery: discoverySettings.optional().describe('Look for search forms on a topic'),
  extractors: z
    .array(extractorShape)
    .optional()
    .meta({ readOnly: true, description: 'The tables of `--extensions`, which Sitefold fills in' }),
  lanes: count(1, MOST_LANES)
    .optional()
    .describe(
      `Independent parts of the crawl, up to ${MOST_LANES}; by default one, and on AWS from the seeds and the stack`,
    ),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;
export type NetworkSettings = z.output<typeof networkSettings>;
export type SiteRule = z.output<typeof siteRule>;

/** The settings that a later run of the same crawl may change. */
export const BUDGETS = [
  'maxPages',
  'maxPagesPerSite',
  'maxDepth',
  'maxMinutes',
  'maxRenders',
  'maxRendersPerSite',
] as const satisfies (keyof Settings)[];

export type Budgets = Pick<Settings, (typeof BUDGETS)[number]>;

/** Checks a value against a schema. Every problem is named in one `InputError`. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, source: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new InputError(`${source}: ${problems.join('; ')}`);
}
