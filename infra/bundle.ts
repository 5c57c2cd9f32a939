import { spawnSync } from 'node:child_process';
import { extname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildOptions, buildSync } from 'esbuild';
import { FONTS } from '../shared/browser/launch/fonts.ts';
import { InputError } from '../shared/errors.ts';
import type { ExtractorShape } from '../shared/schema/tables.ts';
import { shipImported, shipPackage, WHOLE_PACKAGES } from './shipped-packages.ts';

export type FunctionName = 'start' | 'crawl' | 'render' | 'publish' | 'query' | 'tick';

/** `adopt` runs only while a stack that adopts its bucket is deployed. */
export type BundleName = FunctionName | 'adopt';

export const ROOT: string = join(import.meta.dirname, '..');

/** Packages that nothing imports: the launcher unpacks their files. */
const BROWSER_FILES = ['@sparticuz/chromium', ...Object.keys(FONTS)];

/** What CommonJS packages expect to find. */
const BANNER = `import { createRequire as __createRequire } from 'node:module';
const require = __createRequire(import.meta.url);`;

const quoted = JSON.stringify;

/** Writes a function's code for Lambda's Linux x64, on any machine. Its handler is `index.handler`. */
export function bundleFunction(name: BundleName, folder: string, extensions?: string): void {
  bundle(folder, 'index.mjs', { stdin: { contents: entryOf(name, extensions), resolveDir: ROOT } });
  if (name === 'crawl') bundle(folder, 'analysis-worker.mjs', workerEntryOf(extensions));
  if (name === 'render') for (const files of BROWSER_FILES) shipPackage(files, ROOT, folder);
}

function entryOf(name: BundleName, extensions: string | undefined): string {
  const handler = `export { handler } from ${quoted(source(`functions/${name}`))};`;
  if (!extensions) return handler;
  return `${handler}
    import { provideExtensions } from ${quoted(source('functions/extensions'))};
    provideExtensions(() => import(${quoted(resolve(extensions))}));`;
}

function workerEntryOf(extensions: string | undefined): BuildOptions {
  if (!extensions) return { entryPoints: [source('shared/crawl/analysis/analysis-worker')] };
  const contents = `import { analysePage } from ${quoted(source('shared/crawl/analysis/analysis'))};
    import { extractorsOf } from ${quoted(source('shared/page/extractors/extractor'))};
    import * as module from ${quoted(resolve(extensions))};
    const extractors = extractorsOf(module);
    export default (task) => analysePage(task, extractors);`;
  return { stdin: { contents, resolveDir: ROOT } };
}

/** The tables that a module's extractors fill. A construct cannot wait for an import, so another process loads it. */
export function extractorShapesIn(extensions: string): ExtractorShape[] {
  const imported = (path: string): string => quoted(pathToFileURL(source(path)).href);
  const program = `import { writeSync } from 'node:fs';
    import { loadExtensions } from ${imported('shared/hosts/local/user-module')};
    import { extractorsOf } from ${imported('shared/page/extractors/extractor')};
    import { shapesOf } from ${imported('shared/schema/user-extractors')};
    const answer = await loadExtensions(${quoted(resolve(extensions))})
      .then((module) => ({ shapes: shapesOf(extractorsOf(module)) ?? [] }))
      .catch(({ message }) => ({ message }));
    writeSync(3, JSON.stringify(answer));
    process.exit();`;
  const { output } = spawnSync(process.execPath, ['--input-type=module', '--eval', program], {
    stdio: ['ignore', 'ignore', 'inherit', 'pipe'],
    encoding: 'utf8',
  });
  const { shapes, message } = JSON.parse(output[3] || '{}');
  if (!shapes) throw new InputError(`extensions: ${message ?? `${extensions} could not be loaded.`}`);
  return shapes;
}

/** One file, without code splitting, which would lose the named exports of lazily imported CommonJS. */
function bundle(folder: string, file: string, entry: BuildOptions): void {
  const { metafile } = buildSync({
    ...entry,
    absWorkingDir: ROOT,
    outfile: join(folder, file),
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node24',
    mainFields: ['module', 'main'],
    // Users' extensions get the DSL and `defineExtractor` without the local runners.
    alias: {
      'sitefold/query': source('shared/query/index'),
      sitefold: source('shared/page/extractors/extractor'),
    },
    external: WHOLE_PACKAGES,
    banner: { js: BANNER },
    metafile: true,
    logLevel: 'error',
  });
  if (metafile) shipImported(metafile, ROOT, folder);
}

/** The checkout has .ts files, and the installed package has .js files in the same places. */
function source(path: string): string {
  return join(ROOT, path + extname(import.meta.filename));
}
