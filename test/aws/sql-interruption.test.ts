import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { RESOURCES_OUTPUT, RESOURCES_VERSION } from '../../shared/platform/aws/resources.ts';
import { sitefold } from '../support/cli.ts';
import { serve } from '../support/servers.ts';
import { offlineEnvironment } from './harness/offline.ts';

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

test.each([
  ['GetQueryExecution', 200, "Athena's query is cancelled"],
  ['StartQueryExecution', 400, 'query q-1 could not be cancelled: not allowed'],
])('Ctrl-C during %s asks Athena to cancel, and says what came of it', async (moment, status, message) => {
  const stopped = [];
  const { origin } = await serve(async (request, response) => {
    const [body, operation] = [await text(request), request.headers['x-amz-target']?.split('.')[1]];
    if (!operation) return response.end(STACKS);
    if (operation === moment) run.child.kill('SIGINT');
    if (operation === 'StopQueryExecution') {
      stopped.push(JSON.parse(body).QueryExecutionId);
      return response.writeHead(status).end('{"__type":"AccessDeniedException","message":"not allowed"}');
    }
    response.end('{"QueryExecutionId":"q-1","QueryExecution":{"Status":{"State":"RUNNING"}}}');
  });
  const env = offlineEnvironment(origin, 'user');
  const run = sitefold(['sql', 'SELECT 1', '--stack', 'Sitefold'], { env });

  expect(await run).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(stopped).toEqual(['q-1']);
});
