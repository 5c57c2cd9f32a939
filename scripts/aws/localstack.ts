/**
 * Deploys the stack to LocalStack, whose Lambda runs the functions in AWS's own images, and crawls two pages.
 * The free image has no Glue, so the crawl is followed up to its manifest, which comes before its partitions.
 */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { CreateBucketCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { LocalstackContainer } from '@testcontainers/localstack';
import { openStack } from '../../cli/stack/stack.ts';
import { ACCOUNT, goOffline, REGION } from '../../harness/aws/offline.ts';
import { isPublished, readManifest } from '../../shared/schema/manifest.ts';

/** The last image that runs without an auth token. For a later one, set both variables. */
const { LOCALSTACK_IMAGE = 'localstack/localstack:4.14.0', LOCALSTACK_AUTH_TOKEN } = process.env;
const DOCKER_SOCKET = '/var/run/docker.sock';
const PAGES = { 'a.html': '<title>A</title><a href="b.html">B</a>', 'b.html': '<title>B</title><p>The end.' };
const CRAWL_MS = 10 * 60_000;

await using container = await new LocalstackContainer(LOCALSTACK_IMAGE)
  .withEnvironment({
    LAMBDA_RUNTIME_ENVIRONMENT_TIMEOUT: '120',
    ...(LOCALSTACK_AUTH_TOKEN && { LOCALSTACK_AUTH_TOKEN }),
  })
  // LocalStack starts a container for each function.
  .withBindMounts([{ source: DOCKER_SOCKET, target: DOCKER_SOCKET }])
  .start();
// With an IP address, the SDK puts the bucket in the path and needs no wildcard DNS.
goOffline(container.getConnectionUri().replace('localhost', '127.0.0.1'), 'test');
run('cdk', 'bootstrap', `aws://${ACCOUNT}/${REGION}`, '--no-notices');
run('cdk', 'deploy', '-c', 'network=any', '--method=direct', '--require-approval=never', '--no-notices');

const { platform, submit } = await openStack('Sitefold');
const { s3 } = platform.clients;
await s3.send(new CreateBucketCommand({ Bucket: 'site' }));
for (const [Key, Body] of Object.entries(PAGES))
  await s3.send(new PutObjectCommand({ Bucket: 'site', Key, Body, ContentType: 'text/html' }));

const seed = `http://${container.getIpAddress(container.getNetworkNames()[0] ?? '')}:4566/site/a.html`;
const collection = platform.collection(
  await submit({ seeds: [seed], settings: { delay: 0, render: 'always' }, secrets: {} }),
);
for (
  const deadline = Date.now() + CRAWL_MS;
  !(await isPublished(collection));
  await platform.clock.sleep(2000)
)
  assert.ok(Date.now() < deadline, 'The crawl was not published in time.');
assert.deepEqual((await readManifest(collection)).counts.layouts, { rendered: 2 });

// The stores' contract, on LocalStack's S3, SQS and DynamoDB.
process.env.SITEFOLD_TEST_AWS_URL = process.env.AWS_ENDPOINT_URL;
run('vitest', 'run', 'test/storage/contract.test.ts');

function run(command: string, ...args: string[]): void {
  const env = { ...process.env, CDK_DISABLE_CLI_TELEMETRY: 'true', CDK_DISABLE_VERSION_CHECK: 'true' };
  execFileSync(command, args, { env, stdio: 'inherit' });
}
