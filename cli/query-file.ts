import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { InputError } from '../shared/errors.ts';
import { explained, importUserModule } from '../shared/hosts/local/user-module.ts';
import type { QueryPlan } from '../shared/query/plan/plan.ts';
import { userText } from '../shared/web/user-text.ts';

/** The plan of a query file or of a JSON file. */
export async function loadPlan(file: string): Promise<QueryPlan> {
  const plan = await explained(file, async () => {
    if (extname(file).toLowerCase() === '.json') return JSON.parse(userText(readFileSync(file)));
    return ((await importUserModule(file)).default as { plan?: QueryPlan } | undefined)?.plan;
  });
  if (typeof plan === 'object' && plan !== null) return plan;
  throw new InputError(`${file} holds no query; a query file ends in: export default from(…).fetch(…)`);
}
