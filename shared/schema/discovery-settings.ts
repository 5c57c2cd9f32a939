import { z } from 'zod';

export const MAX_EXAMPLES = 1000;
export const MAX_EXAMPLE_LENGTH = 5000;
export const MAX_TOPIC_LENGTH = 50_000;
/** How `fetches.detail` starts for a result page. The term follows. */
export const HARVESTED_FOR = 'harvested for: ';

const webUrl = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' });
const count = (least: number, most: number): z.ZodInt => z.int().min(least).max(most);

const example = z
  .strictObject({
    onTopic: z.boolean().describe('Whether the example is on the topic'),
    text: z.string().trim().min(1).max(MAX_EXAMPLE_LENGTH).optional().describe("A page's text"),
    url: webUrl.optional().describe('A page to fetch, in place of `text`'),
  })
  .refine(({ text, url }) => text ?? url, 'expected text or a url');

export const discoverySettings = z.strictObject({
  topic: z
    .string()
    .trim()
    .max(MAX_TOPIC_LENGTH)
    .regex(/[\p{L}\p{N}]/u, 'expected at least one word')
    .meta({ unit: 'words', description: 'Words that describe the topic' }),
  examples: z
    .array(example)
    .max(MAX_EXAMPLES)
    .default([])
    .describe('Labelled pages that the topic classifier learns from'),
  siteDepth: count(0, 20).default(4).describe("Most links between a site's home page and a page"),
  pagesPerDepth: count(1, 1000).default(25).describe('Most pages of a site at one depth'),
  enoughForms: count(1, 1000).default(10).describe('Leave a site after this many different search forms'),
  patience: count(1, 10_000).default(30).describe('Leave a site after this many pages with no new form'),
  minCandidates: count(0, 5000)
    .default(20)
    .describe('Search in reverse when fewer promising sites than this are waiting; 0 for never'),
  backlinks: z.array(z.string().min(1)).max(20).default([]).meta({
    unit: 'collection',
    description: 'Earlier collections whose in-link lists reverse search reads',
  }),
  searxng: webUrl
    .optional()
    .meta({ unit: 'url', description: "A service with SearXNG's JSON API that reverse search asks" }),
  harvest: z
    .boolean()
    .default(false)
    .describe(
      "Send the topic's terms, and then terms from the results, through the GET search forms that are found",
    ),
  harvestPages: count(1, 10_000).default(500).describe('Most result pages that a harvest asks of one form'),
});

export type DiscoverySettings = z.output<typeof discoverySettings>;
export type Example = z.output<typeof example>;
