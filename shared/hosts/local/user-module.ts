import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { registerHooks, setSourceMapsSupport } from 'node:module';
import { extname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { transformSync } from 'esbuild';
import { InputError, messageOf } from '../../errors.ts';
import { userText } from '../../web/user-text.ts';

/** This package's own entries. */
const ENTRIES = new Map([
  ['sitefold', 'index'],
  ['sitefold/query', 'query'],
]);

export function loadExtensions(file: string): Promise<Record<string, unknown>> {
  return explained(file, () => importUserModule(file));
}

/** Turns a failure to load the user's file into an `InputError` that names the file and the line. */
export async function explained<T>(file: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    const { code, path, stack } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' && resolve(path ?? '') === resolve(file))
      throw new InputError(`${file} does not exist.`);
    const line = stack?.split(`${pathToFileURL(file).pathname.split('/').at(-1)}:`)[1]?.match(/^\d+/)?.[0];
    const message = messageOf(error).replace(/^Transform failed with \d+ errors?:\n/, '');
    throw new InputError(
      message.includes(resolve(file)) ? message : `${file}${line ? `:${line}` : ''}: ${message}`,
    );
  }
}

/**
 * The file may be anywhere: `sitefold` is the running package, and the user's own files are modules
 * whatever a package.json beside them says, with all of TypeScript's syntax.
 */
export async function importUserModule(file: string): Promise<Record<string, unknown>> {
  const url = pathToFileURL(realpathSync(file)).href;
  const own = new Set([url]);
  setSourceMapsSupport(true);
  const hooks = registerHooks({
    resolve(specifier, context, next) {
      const entry = ENTRIES.get(specifier);
      if (entry)
        return next(new URL(`../../../${entry}${extname(import.meta.url)}`, import.meta.url).href, context);
      const { parentURL = '' } = context;
      const isBeside = own.has(parentURL) && specifier.startsWith('.');
      const resolved = next(isBeside ? sourceOf(specifier, parentURL) : specifier, context);
      if (isBeside && /\.m?ts$/.test(resolved.url)) own.add(resolved.url);
      return resolved;
    },
    load(loaded, context, next) {
      if (!own.has(loaded)) return next(loaded, context);
      const sourcefile = fileURLToPath(loaded);
      const options = {
        loader: 'ts',
        format: 'esm',
        target: 'node24',
        sourcemap: 'inline',
        sourcefile,
      } as const;
      return {
        format: 'module',
        source: transformSync(userText(readFileSync(sourcefile)), options).code,
        shortCircuit: true,
      };
    },
  });
  try {
    return await import(url);
  } finally {
    hooks.deregister();
  }
}

/** As in TypeScript, `./shops` and `./shops.js` stand for `./shops.ts`. */
function sourceOf(specifier: string, parent: string): string {
  const source = specifier.replace(/(\.js)?$/, '.ts');
  return existsSync(new URL(source, parent)) ? source : specifier;
}
