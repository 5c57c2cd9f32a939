import { noteMatch } from '../checks/findings.ts';
import type { Shape } from '../language/plan-check.ts';
import type { ClauseOf } from '../plan/plan.ts';
import type { PageRef } from '../values/values.ts';
import type { Fetched } from './chain-service.ts';
import { chainMaker, FetchWindow } from './fetch-window.ts';
import type { ClauseRunner, RowQueue, RunContext, WorkRow } from './stage.ts';

type Fetch = ClauseOf<'fetch' | 'join'>;

export function fetchStage(
  clause: Fetch,
  shape: Shape,
  run: RunContext,
  saved: WorkRow[] | undefined,
): ClauseRunner {
  const window = new FetchWindow(clause, run, chainMaker(clause, shape, run), saved);
  const size = clause.numPartitions ?? run.settings.concurrency;
  return {
    async advance(input: RowQueue, output: RowQueue, room: number): Promise<boolean> {
      let hasMoved = false;
      while (output.length < room) {
        const done = window.take();
        if (!done) break;
        if (clause.clause === 'fetch')
          noteMatch(run.findings, run.clause.index, done.pages.length > clause.chains.length);
        for (const row of joined(done.item, done, clause)) await output.push(row);
        hasMoved = true;
      }
      return (await window.fill(input, Math.min(size, room - output.length))) || hasMoved;
    },
    get isBusy(): boolean {
      return window.length > 0;
    },
    fetches: true,
    save: () => window.save(),
  };
}

function joined(row: WorkRow, { pages: fetched, jar = row.jar }: Fetched, clause: Fetch): WorkRow[] {
  const {
    joinType = 'leftOuter',
    flattenPages = true,
    flattenPagesPattern = '.*',
    flattenPagesOrdinalKey: key,
  } = clause;
  if (fetched.length === 0 && joinType === 'inner') return [];
  const keeps =
    joinType === 'append' || joinType === 'merge' || (joinType === 'replace' && fetched.length === 0);
  const old = keeps ? row.pages : [];
  const isNew = ({ id }: PageRef, index: number): boolean =>
    !old.some((page) => page.id === id) && fetched.findIndex((page) => page.id === id) === index;
  const added = joinType === 'merge' ? fetched.filter(isNew) : fetched;
  const pattern = new RegExp(`^(?:${flattenPagesPattern})$`);
  const apart = flattenPages ? added.filter(({ alias = '' }) => pattern.test(alias)) : [];
  const shared = added.filter((page) => !apart.includes(page));
  const rowWith = (own: PageRef[], ordinal: number | null): WorkRow => ({
    ...row,
    values: key ? { ...row.values, [key]: ordinal } : row.values,
    pages: [...old, ...shared, ...own],
    jar: own[0] ? own[0].jar : jar,
  });
  return apart.length > 0 ? apart.map((page, ordinal) => rowWith([page], ordinal)) : [rowWith([], null)];
}
