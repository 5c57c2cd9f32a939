// Reads each file that LIST names with one library and nothing else.
// usage: node scripts/bench/baselines.ts parse5|readability LIST
import { readFileSync } from 'node:fs';

async function readerOf(library: string | undefined): Promise<(html: string) => unknown> {
  if (library === 'parse5') return (await import('parse5')).parse;
  const [{ Readability }, { parseHTML }] = await Promise.all([
    import('@mozilla/readability'),
    import('linkedom'),
  ]);
  return (html) => {
    const { document } = parseHTML(html);
    try {
      return document.documentElement && new Readability(document).parse();
    } catch {
      // It fails on a few pages, after most of its work.
      return undefined;
    }
  };
}

const [library, list = ''] = process.argv.slice(2);
const read = await readerOf(library);
for (const file of readFileSync(list, 'utf8').split('\n')) read(readFileSync(file, 'utf8'));
