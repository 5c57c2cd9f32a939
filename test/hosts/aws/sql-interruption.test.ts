import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { offlineEnvironment } from '../../../harness/aws/offline.ts';
import { RESOURCES_OUTPUT, RESOURCES_VERSION } from '../../../shared/storage/aws/resources.ts';
import { sitefold } from '../../support/cli.ts';
import { serve } from '../../support/servers.ts';

const named = (...names) => Object.fromEntries(names.map((name) => [name, name]));
const RESOURCES = {
  ...named('bucket', 'stateTable', 'templateTable', 'database', 'resultDatabase', 'workgroup'),
  queues: named('tick', 'crawl', 'publish', 'query'),
  version: RESOURCES_VERSION,
  renderMemoryMb: 1,
};
const STACKS = `<DescribeStacksResponse><DescribeStacksResult><Stacks><member><Outputs><member>
  <OutputKey>${RESOURCES_OUTPUT}</OutputKey><OutputValue>${JSON.stringify(RESOURCES)}</OutputValue>
  </member></Outputs></member></Stacks></DescribeStacksResult></DescribeStacksResponse>`;

/** Runs a query that never ends. A call is refused when `onCall` gives 400. */
async function endlessQuery(onCall) {
  const stopped = [];
  const { origin } = await serve(async (request, response) => {
    const [body, operation] = [await text(request), request.headers['x-amz-target']?.split('.')[1]];
    if (!operation) return response.end(STACKS);
    if (operation === 'StopQueryExecution') stopped.push(JSON.parse(body).QueryExecutionId);
    if ((await onCall(operation, run.child)) === 400)
      return response.writeHead(400).end('{"__type":"AccessDeniedException","message":"not allowed"}');
    response.end('{"QueryExecutionId":"q-1","QueryExecution":{"Status":{"State":"RUNNING"}}}');
  });
  const run = sitefold(['sql', 'SELECT 1', '--stack', 'Sitefold'], {
    env: offlineEnvironment(origin, 'user'),
  });
  return { ...(await run), stopped, signal: run.child.signalCode };
}

test.each([
  ['GetQueryExecution', 200, "Athena's query is cancelled"],
  ['StartQueryExecution', 400, 'query q-1 could not be cancelled: not allowed'],
])('Ctrl-C during %s asks Athena to cancel, and says what came of it', async (moment, status, message) => {
  const result = await endlessQuery((operation, child) => {
    if (operation === moment) child.kill('SIGINT');
    return operation === 'StopQueryExecution' && status;
  });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message), stopped: ['q-1'] });
});

test('a press that arrives twice is one press, and a later one ends the process at once', async () => {
  let survivedEcho = false;
  const result = await endlessQuery(async (operation, child) => {
    if (operation === 'StartQueryExecution') return;
    child.kill('SIGINT');
    if (operation !== 'StopQueryExecution') return;
    await setTimeout(100);
    survivedEcho = child.signalCode === null;
    while (child.kill('SIGINT')) await setTimeout(100);
  });
  expect([survivedEcho, result.signal]).toEqual([true, 'SIGINT']);
});

test('a query that can no longer be followed is cancelled', async () => {
  const result = await endlessQuery((operation) => operation === 'GetQueryExecution' && 400);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('not allowed'), stopped: ['q-1'] });
});
