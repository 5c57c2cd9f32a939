import { z } from 'zod';
import { normalizeUrl, siteOf } from '../urls.ts';

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
/** The fetcher's own: the first five frame the message, and the user agent stays honest. */
export const RESERVED_HEADERS = new Set([
  'host',
  'connection',
  'content-length',
  'transfer-encoding',
  'accept-encoding',
  'user-agent',
]);

/** YAML reads an unquoted password such as 0123 as a number, and loses its spelling. */
const text = z.string({ error: 'expected text; put a number in quotes' });
const fieldValue = text.regex(/^[\t\x20-\x7e]*$/, 'expected one line of ASCII');

function namedValues(value: z.ZodString): z.ZodRecord<z.ZodString, z.ZodString> {
  return z.record(z.string().regex(TOKEN), value, {
    error: ({ code }) => (code === 'invalid_key' ? 'not a valid name' : 'expected names with values'),
  });
}

const formLogin = z.strictObject({
  url: text
    .refine(
      (url) => url.startsWith('/') || /^https?:\/\//i.test(url),
      'expected a path such as /login, or a whole URL',
    )
    .describe('The page with the form'),
  username: text.optional(),
  password: text,
  fields: z
    .record(z.string(), z.union([text, z.boolean()]))
    .optional()
    .describe('Other fields, by name'),
});

const credential = z.strictObject({
  headers: namedValues(fieldValue)
    .refine((headers) => !Object.keys(headers).some((name) => RESERVED_HEADERS.has(name.toLowerCase())), {
      error: `cannot set ${[...RESERVED_HEADERS].join(', ')}`,
    })
    .optional()
    .describe('Request headers, by name'),
  cookies: namedValues(fieldValue.regex(/^[^;]*$/, 'expected no semicolon'))
    .optional()
    .describe('Cookies, by name'),
  basic: z.strictObject({ username: text, password: text }).optional().describe('Basic authentication'),
  form: formLogin
    .optional()
    .describe('A login form, which a crawl sends at the start and whenever the login is lost'),
});

/** What must reach neither the archive, the manifest nor a log. */
export const secretsSchema = z.strictObject({
  proxy: z
    .string()
    .refine(
      (proxy) => /^(https?|socks5h?):\/\/[^/]/i.test(proxy) && URL.canParse(proxy),
      'expected an http://, https:// or socks5:// URL',
    )
    .optional()
    .describe('Proxy for every request: http://, https:// or socks5://, with `user:password@` if needed'),
  credentials: z
    .record(
      z.string().refine((site) => sitesNamed(site).length > 0),
      credential,
      {
        error: ({ code }) =>
          code === 'invalid_key'
            ? 'expected a site such as https://example.org, with no path'
            : 'expected sites, each with headers, cookies, basic or form',
      },
    )
    .optional()
    .describe(
      '`headers`, `cookies`, `basic` (`username`, `password`) and `form` (also `url`) by site; sent to that site alone',
    ),
});

/** A query logs in by its own actions, and would ignore a form. */
export const querySecretsSchema = secretsSchema.refine(
  ({ credentials = {} }) => Object.values(credentials).every(({ form }) => !form),
  { path: ['credentials'], error: 'form is for crawls; a query logs in with submitForm' },
);

export type Secrets = z.output<typeof secretsSchema>;
export type FormLogin = z.output<typeof formLogin>;
export type Credential = z.output<typeof credential>;

/** A bare host or an http site also stands for its https twin. An https site never stands for plain http. */
function sitesNamed(name: string): string[] {
  const url = normalizeUrl(name.includes('://') ? name : `http://${name}`);
  if (url === undefined || url !== `${siteOf(url)}/`) return [];
  return [url, url.replace(/^http:/, 'https:')].map((site) => new URL(site).origin);
}

export function credentialsBySite({ credentials = {} }: Secrets): Map<string, Credential> {
  const entries = Object.entries(credentials).map(([name, value]) => ({ sites: sitesNamed(name), value }));
  // Twins come first, so that a site's own entry replaces one that it inherited.
  return new Map(
    [1, 0].flatMap((rank) => entries.map(({ sites, value }) => [sites[rank] ?? '', value] as const)),
  );
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}
