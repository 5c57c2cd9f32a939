/** The search forms of a collection, each once, with what the topic classifier makes of their sites. */
import type { Collection } from '../../collection/reader.ts';
import type { Form } from '../../page/forms/forms.ts';
import { type DiscoverySettings, discoverySettings, HARVESTED_FOR } from '../../schema/discovery-settings.ts';
import { sigmoid } from '../links/link-ranker.ts';
import { formKeys, formText, searchesSite, topicWordsInForm, visibleFields } from '../sites/search-forms.ts';
import { PAGES_TO_JUDGE } from '../sites/site-explorer.ts';
import { siteName } from '../sites/snapshot.ts';
import {
  exampleSamples,
  isThin,
  type Sample,
  sampleOf,
  topicJudge,
  trainTopic,
} from '../sites/topic-classifier.ts';
import { nameText } from '../words/terms.ts';
import { TopicWords } from '../words/topic-words.ts';

const MAX_TRAINING_PAGES = 5000;

export interface Finding {
  /** The ID of the first document that shows the form, a colon, and the form's index there. */
  id: string;
  url: string;
  title: string;
  form: Form;
  /** Pages that show it. */
  pages: number;
  /** The chance that it is on the topic; 1 in a collection that has none. */
  topic: number;
  /** Its site's PageRank, where 1 is the average. */
  pagerank: number;
  /** What a search matches: the form's own words, and those of its page and of the site's first page. */
  words: string;
  text: string;
}

interface PageRow {
  doc_id: string;
  url: string;
  title: string;
  text: string;
  depth: number;
}

type FormRow = Omit<Form, 'index'> & { doc_id: string; form_index: number; url: string; pagerank: number };
type Sighting = Omit<Finding, 'title' | 'topic' | 'words' | 'text'> & { docId: string };

export async function readFindings(collection: Collection): Promise<Finding[]> {
  const sightings = await distinctForms(collection);
  const pages = await collection.rows<PageRow & { is_early: boolean }>(
    `SELECT doc_id, url, title, left(text, 20000) AS text, depth, is_early
     FROM (SELECT *, row_number() OVER (PARTITION BY site_id ORDER BY sequence) <= ${PAGES_TO_JUDGE} AS is_early FROM documents)
     JOIN cooked USING (doc_id)
     WHERE is_early OR doc_id IN (SELECT unnest(string_split(?, ' '))) ORDER BY site_id, sequence`,
    [sightings.map(({ docId }) => docId).join(' ')],
  );
  const byId = new Map(pages.map((page) => [page.doc_id, page]));
  const firstPages = Map.groupBy(
    pages.filter((page) => page.is_early),
    ({ url }) => siteName(url),
  );
  const settings = discoverySettings.safeParse(collection.manifest.settings.discovery).data;
  const topicOf = settings && formJudge(settings, [...firstPages.values()]);
  return sightings.map(({ docId, ...sighting }) => {
    const page = byId.get(docId) as PageRow;
    const early = firstPages.get(siteName(page.url)) ?? [];
    const names = visibleFields(sighting.form).map(({ name }) => name);
    return {
      ...sighting,
      title: page.title,
      topic: topicOf?.(sighting.form, page, early) ?? 1,
      words: [formText(sighting.form), nameText([page.url, sighting.form.action, ...names].join(' '))].join(
        '\n',
      ),
      text: [...new Set([page, early[0] ?? page])].map(({ title, text }) => `${title}\n${text}`).join('\n'),
    };
  });
}

/** A form on a harvest's result page only refines that search. */
async function distinctForms(collection: Collection): Promise<Sighting[]> {
  const rows = collection.sql<FormRow>(
    `SELECT forms.*, url, sites.pagerank * (SELECT count(*) FROM sites) AS pagerank
     FROM forms JOIN documents USING (doc_id) JOIN sites USING (site_id)
     WHERE kind = 'search' AND url NOT IN (SELECT url FROM fetches WHERE starts_with(detail, ?))
     ORDER BY site_id, sequence, form_index`,
    [HARVESTED_FOR],
  );
  const byKey = new Map<string, { sighting: Sighting; lastPage: string }>();
  const sightings: Sighting[] = [];
  for await (const { doc_id: docId, form_index: index, url, pagerank, ...rest } of rows) {
    const form = { ...rest, index };
    if (!searchesSite(form, url)) continue;
    const keys = formKeys(form, url).map((key) => `${siteName(url)} ${key}`);
    let seen = keys.map((key) => byKey.get(key)).find(Boolean);
    if (!seen) {
      seen = { sighting: { id: `${docId}:${index}`, docId, url, form, pages: 0, pagerank }, lastPage: '' };
      sightings.push(seen.sighting);
    }
    if (seen.lastPage !== docId) seen.sighting.pages++;
    seen.lastPage = docId;
    for (const key of keys) byKey.set(key, seen);
  }
  return sightings;
}

/** Trains the classifier again on the collection's home pages, so that findings need none of the crawl's state. */
function formJudge(
  { topic, examples }: DiscoverySettings,
  sites: PageRow[][],
): (form: Form, page: PageRow, early: PageRow[]) => number {
  const words = new TopicWords(topic);
  const labels = new Map(examples.map(({ url, onTopic }) => [url && URL.parse(url)?.href, onTopic]));
  const sample = (page: PageRow): Sample => {
    const onTopic = labels.get(page.url);
    return { ...sampleOf(page, words), onTopic, isSeed: page.depth === 0 && onTopic === undefined };
  };
  const homes = sites
    .flatMap((pages) => pages.slice(0, 1))
    .sort((a, b) => a.depth - b.depth)
    .slice(0, MAX_TRAINING_PAGES);
  const { model, odds } = trainTopic([...homes.map(sample), ...exampleSamples(examples, words)]);
  const heldOut = new Map(homes.map((home, index) => [home, odds[index]]));
  const judge = topicJudge(model);
  const oddsOf = (page: PageRow): number => {
    const { onTopic, isSeed, ...unlabelled } = sample(page);
    const own = heldOut.get(page) ?? judge(unlabelled);
    return onTopic === false ? -Infinity : onTopic || isSeed ? Math.max(0, own) : own;
  };
  return (form, page, early) => {
    const [home = page] = early;
    // A form that the home page shows is the whole site's, however well some later page fits the topic.
    const evidence = page === home && !isThin(sample(home)) ? [home] : [...early, page];
    const inForm = topicWordsInForm(form, words);
    return sigmoid(Math.max(...evidence.map(oddsOf), inForm >= 2 ? 0 : -Infinity) + inForm / 2);
  };
}
