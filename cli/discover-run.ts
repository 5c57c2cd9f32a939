import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { readFolderManifest } from '../shared/collection/edition.ts';
import { type Collection, openCollection } from '../shared/collection/reader.ts';
import { formQuery, termField } from '../shared/discovery/findings/form-query.ts';
import type { Item } from '../shared/discovery/search/items.ts';
import { CollectionSearch, isOnTopic } from '../shared/discovery/search/search.ts';
import { askSearxng } from '../shared/discovery/sites/searxng.ts';
import { siteName } from '../shared/discovery/sites/snapshot.ts';
import { readExamples, readTerms, readTopic } from '../shared/discovery/user-files.ts';
import { wordsOf } from '../shared/discovery/words/terms.ts';
import { InputError, messageOf } from '../shared/errors.ts';
import type { Form } from '../shared/page/forms/forms.ts';
import { type DiscoverySettings, discoverySettings } from '../shared/schema/discovery-settings.ts';
import { type SettingsInput, settingsSchema, validate } from '../shared/schema/settings.ts';
import { createFetcher } from '../shared/web/http/fetcher.ts';
import { normalizeUrl } from '../shared/web/urls.ts';
import { type CrawlFlags, runCrawl } from './crawl-command.ts';
import { printHarvest } from './harvest-report.ts';
import { printResults } from './search-run.ts';
import { givenSettings } from './setting-flags.ts';

export interface DiscoverFlags extends CrawlFlags {
  topic?: string;
  examples?: string;
  queryFor?: string;
  terms?: string;
  field?: string;
}

const FINDINGS_PRINTED = 50;
const DEFAULT_TERMS = 10;
const MAX_FILE_BYTES = 32 << 20;

export async function runDiscovery(sources: string[], flags: DiscoverFlags): Promise<void> {
  if ((flags.terms ?? flags.field) !== undefined)
    throw new InputError('--terms and --field go with --query-for.');
  const adjust = async (settings: SettingsInput): Promise<SettingsInput> => {
    const discovery = await discoveryOf(settings, flags);
    if (flags.stack) return { ...settings, discovery };
    for (const folder of discovery.backlinks) await readFolderManifest(folder);
    // A proxy may be the only way to the service.
    if (discovery.searxng && !flags.proxy) await checkService(discovery.searxng, settings);
    return {
      ...settings,
      discovery: { ...discovery, backlinks: discovery.backlinks.map((folder) => resolve(folder)) },
    };
  };
  if (await runCrawl(sources, flags, adjust)) await printFindings(flags.out as string);
}

async function discoveryOf(settings: SettingsInput, flags: DiscoverFlags): Promise<DiscoverySettings> {
  const { topic, examples } = flags;
  if (flags.harvestPages !== undefined && !(flags.harvest ?? settings.discovery?.harvest))
    throw new InputError('--harvest-pages goes with --harvest.');
  if ((topic ?? settings.discovery) === undefined)
    throw new InputError('Say what to look for: --topic "words, or a file".');
  const given = { ...settings.discovery, ...givenSettings(flags, discoverySettings) };
  if (topic !== undefined && namesFile(topic)) given.topic = readTopic(topic, bytesOf(topic));
  if (examples !== undefined) given.examples = await readExamples(examples, bytesOf(examples));
  return validate(discoverySettings, given, 'discovery');
}

/** The crawl goes on without a service that fails, so the user hears of it here. */
async function checkService(service: string, settings: SettingsInput): Promise<void> {
  const network = validate(settingsSchema, settings, 'settings');
  const fetcher = createFetcher({ ...network, trustedSites: [service] });
  const answer = await askSearxng(fetcher, service, 'sitefold').finally(() => fetcher.close());
  if ('problem' in answer)
    console.error(
      `The search service at ${new URL(service).origin} is of no use for now: ${answer.problem}.`,
    );
}

async function printFindings(folder: string): Promise<void> {
  await using search = new CollectionSearch(folder);
  const all = await search.findings();
  const findings = all.filter(isOnTopic);
  const sites = new Set(findings.map(({ url }) => siteName(url))).size;
  const others = all.length > findings.length ? `, and ${all.length - findings.length} off it` : '';
  console.log(
    `Findings    ${counted(findings.length, 'search form')} on the topic at ${counted(sites, 'site')}${others}`,
  );
  if (findings.length === 0) return;
  console.log();
  await printResults(
    findings.slice(0, FINDINGS_PRINTED).map((item, at) => ({ ...item, rank: at + 1 })),
    false,
    'table',
  );
  if (findings.length > FINDINGS_PRINTED)
    console.log(`… and more: sitefold search ${folder} --limit ${Math.min(findings.length, 10_000)}`);
  if (await printHarvest(folder, findings)) return;
  console.error(
    `\nTo get the data behind one: sitefold discover ${folder} --query-for ${findings[0]?.id} --terms "a, b"`,
  );
}

export async function writeFormQuery(sources: string[], flags: DiscoverFlags): Promise<void> {
  const [folder] = sources;
  if (!folder || sources.length > 1)
    throw new InputError("With --query-for, give one collection's folder and no seeds.");
  if (flags.harvest) throw new InputError('Give either --harvest or --query-for.');
  await using collection = await openCollection(folder);
  const id = await formId(collection, folder, flags.queryFor?.trim() ?? '');
  const [row] = await collection.rows<Form & { url: string }>(
    `SELECT url, form_index AS index, kind, action, method, fields FROM forms JOIN documents USING (doc_id)
     WHERE doc_id || ':' || form_index = ?`,
    [id],
  );
  if (!row)
    throw new InputError(`${folder} has no form ${id}. \`sitefold search ${folder}\` lists the findings.`);
  if (row.kind !== 'search' && row.kind !== 'other')
    throw new InputError(`${id} is a ${row.kind} form, and no search form.`);
  const field = termField(row, flags.field);
  const topic = discoverySettings.safeParse(collection.manifest.settings.discovery).data?.topic ?? '';
  const fallback =
    field.options.length > 0 ? field.options : [...new Set(wordsOf(topic))].slice(0, DEFAULT_TERMS);
  const terms = flags.terms === undefined ? fallback : await termsOf(flags.terms);
  if (terms.length === 0) throw new InputError('Say what to search for: --terms "a, b", or a file.');
  const source = formQuery(row.url, row, field, terms);
  if (flags.out === undefined) process.stdout.write(source);
  else writeNewFile(flags.out, source);
}

/** A form is given by its ID, by its rank in the list that `discover` prints, or by its page. */
async function formId(collection: Collection, folder: string, given: string): Promise<string> {
  if (/^\d+_\d+:\d+$/.test(given)) return given;
  await using search = new CollectionSearch(folder);
  const all = await search.findings();
  const url = normalizeUrl(given);
  const isMeant = (item: Item): boolean =>
    item.url === url || item.form?.action === url || item.id.startsWith(`${given}:`);
  const findings = /^[1-9]\d*$/.test(given)
    ? all.filter(isOnTopic).slice(Number(given) - 1, Number(given))
    : all.filter(isMeant);
  const meant = findings.length > 0 || !url ? findings : await unlistedForms(collection, url);
  const [first] = meant;
  if (!first)
    throw new InputError(`${given} is not one of the findings. \`sitefold search ${folder}\` lists them.`);
  if (meant.length > 1)
    throw new InputError(`${given} has several forms. Give one of: ${meant.map(({ id }) => id).join(', ')}.`);
  return first.id;
}

/** A page may repeat another's finding, or have a search form that the classifier did not know for one. */
function unlistedForms(collection: Collection, url: string): Promise<{ id: string }[]> {
  return collection.rows(
    `SELECT doc_id || ':' || form_index AS id FROM forms JOIN documents USING (doc_id)
     WHERE url = ? AND kind IN ('search', 'other') ORDER BY form_index`,
    [url],
  );
}

async function termsOf(given: string): Promise<string[]> {
  if (namesFile(given)) return readTerms(given, bytesOf(given));
  return given
    .split(/[,、\n]/)
    .map((term) => term.trim())
    .filter(Boolean);
}

/** A mistyped file name must not be taken for words. */
function namesFile(text: string): boolean {
  return (
    /^\S*\.(txt|md|csv|tsv)$|^\.{0,2}\/\S+$/i.test(text) || (existsSync(text) && statSync(text).isFile())
  );
}

function bytesOf(file: string): Uint8Array {
  try {
    if (statSync(file).size > MAX_FILE_BYTES) throw new Error('it is over 32 MB');
    return readFileSync(file);
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

/** A query is meant to be edited, so an existing one is never replaced. */
function writeNewFile(file: string, text: string): void {
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${messageOf(error)}`);
  }
  console.error(`Run it with: sitefold query ${file}`);
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
