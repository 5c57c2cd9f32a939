import { noteConversion, noteMatch } from '../checks/findings.ts';
import { columnOf, originOf } from '../functions/evaluation.ts';
import { safeName, withExtension } from '../io/saved-pages.ts';
import { ActionError, QueryError } from '../plan/errors.ts';
import type { ClauseOf, Json } from '../plan/plan.ts';
import { isFilled } from '../plan/profile.ts';
import { digestOf } from '../values/documents.ts';
import { holds, PageNode, type Pivot, toJson, toList, toText, type Value } from '../values/values.ts';
import {
  type ClauseRunner,
  type RowQueue,
  type RunContext,
  scopeLoader,
  valueIn,
  type WorkRow,
} from './stage.ts';

/** Bounds the time between two looks at the clock. */
export const BATCH = 256;

function eachRow(process: (row: WorkRow, output: RowQueue) => Promise<unknown>): ClauseRunner {
  return {
    async advance(input: RowQueue, output: RowQueue, room: number): Promise<boolean> {
      let taken = 0;
      for (; taken < BATCH && input.length > 0 && output.length < room; taken++) {
        await process(await input.peek(), output);
        await input.shift();
      }
      return taken > 0;
    },
  };
}

export function selectStage(
  { columns, existing }: ClauseOf<'select' | 'flatSelect'>,
  run: RunContext,
): ClauseRunner {
  const scopeOf = scopeLoader(Object.values(columns), run);
  return eachRow(async (row, output) => {
    const values = { ...row.values };
    const scope = { ...(await scopeOf(row)), values };
    for (const [name, expression] of Object.entries(columns)) {
      scope.onFailure = (kind, text): void => noteConversion(run.findings, name, kind, text);
      const value = toJson(valueIn(scope, expression));
      if (run.readColumns.has(name))
        scope.origins = { ...scope.origins, [name]: originOf(expression, scope) };
      values[name] =
        existing === 'append' ? ([...toList(columnOf(values, name)), ...toList(value)] as Json[]) : value;
    }
    await output.push({ ...row, values, origins: scope.origins });
  });
}

export function removeStage({ names }: ClauseOf<'remove'>): ClauseRunner {
  return eachRow((row, output) => {
    const values = Object.fromEntries(Object.entries(row.values).filter(([name]) => !names.includes(name)));
    return output.push({ ...row, values });
  });
}

export function pivotOf(item: Value): Pivot {
  return item instanceof PageNode ? item.toPivot() : { value: toJson(item) };
}

export function itemsOf(value: Value, maxOrdinal = Infinity): Value[] {
  return toList(value).slice(0, maxOrdinal + 1);
}

export function flattenStage(
  clause: ClauseOf<'flatten' | 'flatSelect' | 'join'>,
  run: RunContext,
): ClauseRunner {
  const { over, as, ordinalKey, maxOrdinal, joinType } = clause;
  const scopeOf = scopeLoader([over], run);
  return eachRow(async (row, output) => {
    const items = itemsOf(valueIn(await scopeOf(row), over), maxOrdinal);
    noteMatch(run.findings, run.clause.index, items.length > 0);
    const emit = (item: Value, ordinal: number | null): Promise<void> => {
      const values = {
        ...row.values,
        ...(as && { [as]: toJson(item) }),
        ...(ordinalKey && { [ordinalKey]: ordinal }),
      };
      return output.push({ ...row, values, pivot: pivotOf(item) });
    };
    for (const [ordinal, item] of items.entries()) await emit(item, ordinal);
    if (items.length === 0 && joinType !== 'inner') await emit(null, null);
  });
}

export function filterStage({ condition }: ClauseOf<'filter'>, run: RunContext): ClauseRunner {
  const scopeOf = scopeLoader([condition], run);
  return eachRow(async (row, output) => holds(valueIn(await scopeOf(row), condition)) && output.push(row));
}

export function distinctStage({ keys }: ClauseOf<'distinctBy'>, run: RunContext): ClauseRunner {
  const scopeOf = scopeLoader(keys, run);
  return eachRow(async (row, output) => {
    const key = JSON.stringify(toJson(valueIn(await scopeOf(row), { op: 'list', args: keys })));
    if (run.memory.add(`${run.clause.index} ${digestOf(key)}`)) await output.push(row);
  });
}

export function expectStage(
  { required = [], minRows = 0, unique }: ClauseOf<'expect'>,
  run: RunContext,
  saved: number | undefined,
): ClauseRunner {
  let rows = saved ?? 0;
  const stage = eachRow(async (row, output) => {
    const broken = (fault: string): ActionError => {
      const source = row.pages.at(-1)?.uri;
      return new ActionError('permanent', `row ${rows + 1}${source ? `, from ${source},` : ''} ${fault}`);
    };
    const missing = required.filter((name) => !isFilled(columnOf(row.values, name)));
    if (missing.length > 0) throw broken(`has no ${missing.join(' and no ')}`);
    const key = unique?.map((name) => `${name} ${JSON.stringify(columnOf(row.values, name))}`).join(', ');
    if (key && !run.memory.add(`${run.clause.index} ${digestOf(key)}`))
      throw broken(`repeats ${key.slice(0, 200)}`);
    rows++;
    await output.push(row);
  });
  return {
    ...stage,
    finish(): void {
      if (rows < minRows)
        throw new QueryError(`${run.clause.label}: at least ${minRows} rows were expected, and ${rows} came`);
    },
    save: () => rows,
  };
}

export function limitStage({ count }: ClauseOf<'limit'>, saved: number | undefined): ClauseRunner {
  let remaining = saved ?? count;
  return {
    async advance(input: RowQueue, output: RowQueue, room: number): Promise<boolean> {
      const passing = Math.min(remaining, input.length, room - output.length);
      for (let passed = 0; passed < passing; passed++, remaining--) await output.push(await input.shift());
      return passing > 0;
    },
    get remaining(): number {
      return remaining;
    },
    save: () => remaining,
  };
}

export function savePagesStage({ name, pathKey }: ClauseOf<'savePages'>, run: RunContext): ClauseRunner {
  const scopeOf = scopeLoader(name ? [name] : [], run);
  return eachRow(async (row, output) => {
    const given = name ? toText(valueIn(await scopeOf(row), name)) : '';
    const paths: string[] = [];
    for (const ref of row.pages) {
      const page = await run.store.page(ref);
      if (page.error) continue;
      const stem = given ? safeName(given) : ref.id.slice(0, 16);
      let path = withExtension(stem, page, 0);
      // Another page that is given the same name gets a number, where it would overwrite the first.
      for (let ordinal = 1; (run.memory.get(`file ${path.toLowerCase()}`) ?? ref.id) !== ref.id; ordinal++) {
        path = withExtension(stem, page, ordinal);
      }
      if (run.memory.add(`file ${path.toLowerCase()}`, ref.id))
        await run.host.save(`pages/${path}`, await run.store.bodyToSave(ref));
      paths.push(path);
    }
    await output.push(pathKey ? { ...row, values: { ...row.values, [pathKey]: paths } } : row);
  });
}
