// Times each screen of the viewer on a collection, and exits with 1 if the median of one is over a second.
// Usage: scripts/with-node node scripts/viewer/latency.ts COLLECTION [WORD]
import { address, documentPath } from '../../cli/viewer/parts/markup.ts';
import { startViewer } from '../../cli/viewer/server.ts';
import { openCollection } from '../../shared/collection/reader.ts';

const RUNS = 5;
const TARGET_MS = 1000;

const [folder, word = 'the'] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: latency.ts COLLECTION [WORD]');
  process.exit(2);
}
await using collection = await openCollection(folder);
await using viewer = await startViewer(folder, { port: 0 });
const { documents } = collection.manifest.counts;

async function idsBy(order: string, offset = 0): Promise<string[]> {
  const query = `SELECT doc_key FROM documents ORDER BY ${order}, doc_id LIMIT ${RUNS} OFFSET ${offset}`;
  return (await collection.rows<{ doc_key: string }>(query)).map(({ doc_key }) => doc_key);
}

async function time(path: string): Promise<number> {
  const began = performance.now();
  const response = await fetch(new URL(path, viewer.url));
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return Math.round(performance.now() - began);
}

// Each run takes another document, so that none is answered from a cache.
const [largest, middling] = [await idsBy('bytes DESC'), await idsBy('bytes', documents >> 1)];
const views = (ids: string[], view: string): string[] => ids.map((id) => address(documentPath(id), { view }));
const again = (path: string, query = {}): string[] => Array(RUNS).fill(address(path, query));
const search = { q: word, in: 'pages' };
const screens: Record<string, string[]> = {
  Overview: again('/'),
  'Documents, last page': again('/documents', { page: Math.ceil(documents / 50) }),
  'Documents, a common word': again('/documents', { q: word }),
  'Documents, a word that none has': again('/documents', { q: 'qzxjkv' }),
  ...Object.fromEntries(
    ['raw', 'normalized', 'cooked', 'tokenized'].map((view) => [
      `The largest documents, ${view}`,
      views(largest, view),
    ]),
  ),
  'In-links of the most linked': views(await idsBy('in_degree DESC'), 'in'),
  'Out-links of the most linking': views(await idsBy('out_degree DESC'), 'out'),
  'Areas, documents of median size': middling.map((id) => `/_/areas/${id}`),
  'Their pictures': middling.map((id) => `/_/pictures/${id}`),
  Templates: again('/templates'),
  'SQL, the commonest anchors': again('/sql', {
    q: 'SELECT anchor, count(*) FROM links GROUP BY 1 ORDER BY 2 DESC',
  }),
  'Discovery, a common word': again('/_/discovery/search', search),
};

console.log(`${documents} documents\n\n| Screen | First, ms | Median of ${RUNS}, ms |\n| --- | --- | --- |`);
for (const [name, paths] of Object.entries(screens)) {
  const times: number[] = [];
  for (const path of paths) times.push(await time(path));
  const median = times.toSorted((a, b) => a - b)[times.length >> 1] as number;
  console.log(`| ${name} | ${times[0]} | ${median} |`);
  if (median > TARGET_MS) process.exitCode = 1;
}
