import { extname, join, resolve } from 'node:path';
import { type BuildOptions, buildSync } from 'esbuild';
import { shipImported, shipPackage, WHOLE_PACKAGES } from './shipped-packages.ts';

export type FunctionName = 'start' | 'crawl' | 'render' | 'publish' | 'query' | 'tick';

export const ROOT: string = join(import.meta.dirname, '..');

/** Packages that nothing imports: the launcher unpacks their files. */
const BROWSER_FILES = ['@sparticuz/chromium', '@librescore/fonts'];

/** What CommonJS packages expect to find. */
const BANNER = `import { createRequire as __createRequire } from 'node:module';
const require = __createRequire(import.meta.url);`;

/** Writes a function's code for Lambda's Linux x64, on any machine. Its handler is `index.handler`. */
export function bundleFunction(name: FunctionName, folder: string, extensions?: string): void {
  bundle(folder, 'index.mjs', { stdin: { contents: entryOf(name, extensions), resolveDir: ROOT } });
  if (name === 'crawl')
    bundle(folder, 'analysis-worker.mjs', { entryPoints: [source('shared/crawl/analysis/analysis-worker')] });
  if (name === 'render') for (const files of BROWSER_FILES) shipPackage(files, ROOT, folder);
}

function entryOf(name: FunctionName, extensions: string | undefined): string {
  const quoted = JSON.stringify;
  const handler = `export { handler } from ${quoted(source(`functions/${name}`))};`;
  if (!extensions) return handler;
  return `${handler}
    import { provideExtensions } from ${quoted(source('functions/extensions'))};
    provideExtensions(() => import(${quoted(resolve(extensions))}));`;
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
    // Users' extensions get the DSL without the local runner.
    alias: { 'sitefold/query': source('shared/query/index') },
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
