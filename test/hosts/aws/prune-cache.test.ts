import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { command } from '../../../cli/commands/prune-cache.ts';
import { openStack } from '../../../cli/stack/stack.ts';
import { Deployment } from '../../../harness/aws/deployment.ts';
import { STACK_NAME, synthesize } from '../../../harness/aws/template.ts';
import { from } from '../../../query.ts';
import { runPlan } from '../../../shared/query/runtime/runner.ts';
import { FOLDERS } from '../../../shared/storage/aws/resources.ts';
import { systemClock } from '../../../shared/storage/clock.ts';
import { hostIn, site } from '../../query/runs.ts';
import { tempFolder } from '../../support/folders.ts';

const aws = await Deployment.start(synthesize({}));
afterAll(() => aws.close());

test("prune-cache --stack deletes the stack's old pages, and neither its recent ones nor anything else", async () => {
  const { platform } = await openStack(STACK_NAME);
  const { origin } = await site({ '/old': 'old', '/new': 'new' });
  const run = (path, daysAgo, settings = {}) =>
    runPlan(
      from()
        .wget(origin + path)
        .configure(settings).plan,
      {
        ...hostIn(tempFolder()),
        cache: platform.objects(FOLDERS.pageCache),
        clock: { ...systemClock, now: () => Date.now() - daysAgo * 86_400_000 },
      },
    );
  const keys = async () => (await Array.fromAsync(platform.objects('').list(''))).map(({ key }) => key);
  const said = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => said.mockRestore());
  const prune = (days, name = STACK_NAME) => command.parseAsync([days, '--stack', name], { from: 'user' });
  await run('/old', 31);
  await run('/new', 29);
  await platform.objects(FOLDERS.results).put('v1/ab/00000000000001-a-b.gz', Buffer.from('rows'));
  const before = await keys();

  await prune('30');
  expect(said).toHaveBeenLastCalledWith(expect.stringContaining('cached results 1 '));
  expect(await keys()).toHaveLength(before.length - 1);
  await expect(run('/old', 0, { offline: true })).rejects.toThrow('is not in the cache');
  expect(await run('/new', 0, { offline: true })).toMatchObject({ rows: 1 });

  await prune('0');
  expect(await keys()).toEqual(before.filter((key) => !key.startsWith(`${FOLDERS.pageCache}v1/`)));
  await prune('0');
  expect(said).toHaveBeenLastCalledWith(expect.stringContaining('cached results 0 '));
  await expect(prune('30', 'Other')).rejects.toThrow('There is no stack named Other');
});
