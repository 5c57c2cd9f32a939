// Loaded with --import, it leaves the table `fields` empty, so that `cost.ts` can time a crawl without it.
import { registerHooks } from 'node:module';

const source = "export default { table: 'fields', columns: { record: 'int' }, extract: () => [] };";

registerHooks({
  load: (url, context, next) =>
    !import.meta.url.endsWith('?off') && /\/fields-table\.[jt]s$/.test(url)
      ? { format: 'module', source, shortCircuit: true }
      : next(url, context),
});
