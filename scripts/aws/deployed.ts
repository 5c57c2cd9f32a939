/** Checks a stack that has been deployed to moto, through the command line's own way in. Then checks what destroy left. */
import assert from 'node:assert/strict';
import { ListTablesCommand } from '@aws-sdk/client-dynamodb';
import { LambdaClient, ListEventSourceMappingsCommand, ListFunctionsCommand } from '@aws-sdk/client-lambda';
import { ListQueuesCommand } from '@aws-sdk/client-sqs';
import { openStack } from '../../cli/stack/stack.ts';
import { listCrawls } from '../../shared/crawl/protocol/status.ts';
import { createClients } from '../../shared/storage/aws/clients.ts';

const [phase, stack = ''] = process.argv.slice(2);
const { dynamo, sqs } = createClients();
const lambda = new LambdaClient();
const { Functions = [] } = await lambda.send(new ListFunctionsCommand());
const found = {
  functions: Functions.map(({ Environment }) => Environment?.Variables?.POWERTOOLS_SERVICE_NAME).sort(),
  eventSources: (await lambda.send(new ListEventSourceMappingsCommand())).EventSourceMappings?.length ?? 0,
  queues: (await sqs.send(new ListQueuesCommand())).QueueUrls?.length ?? 0,
  tables: (await dynamo.send(new ListTablesCommand())).TableNames?.length ?? 0,
};

if (phase === 'deployed') {
  const functions = ['crawl', 'publish', 'query', 'render', 'start', 'tick'];
  assert.deepEqual(found, { functions, eventSources: 5, queues: 10, tables: 2 });
  const { platform } = await openStack(stack);
  assert.deepEqual(await listCrawls(platform), []);
  await platform.work('check').put('key', Buffer.from('value'));
  assert.equal(Buffer.from(await platform.work('check').get('key')).toString(), 'value');
} else {
  assert.deepEqual(found, { functions: [], eventSources: 0, queues: 0, tables: 0 });
  await assert.rejects(openStack(stack), /There is no stack named/);
}
