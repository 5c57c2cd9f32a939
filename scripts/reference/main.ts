/** `npm run reference` writes the generated files. With `-- --check` it fails if they are stale. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { extractorList } from './extractor-list.ts';

// The pages are made from the tables, which follow from this list.
write(extractorList());
write(await (await import('./pages.ts')).referencePages());

function write(files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
    if (process.argv.includes('--check')) {
      console.error(`${path} is stale. Run: npm run reference`);
      process.exitCode = 1;
    } else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
  }
}
