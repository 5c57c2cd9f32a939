import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { LocalstackContainer } from '@testcontainers/localstack';

/** The last image that runs without an auth token. For a later one, set both variables. */
const { LOCALSTACK_IMAGE = 'localstack/localstack:4.14.0', LOCALSTACK_AUTH_TOKEN } = process.env;

const container = await new LocalstackContainer(LOCALSTACK_IMAGE)
  .withEnvironment({ SERVICES: 's3,sqs,dynamodb', ...(LOCALSTACK_AUTH_TOKEN && { LOCALSTACK_AUTH_TOKEN }) })
  .start();
try {
  // With an IP address, the SDK puts the bucket in the path and needs no wildcard DNS.
  const env = {
    ...process.env,
    SITEFOLD_TEST_AWS_URL: container.getConnectionUri().replace('localhost', '127.0.0.1'),
  };
  const tests = spawn('vitest', ['run', 'test/storage', 'test/hosts/aws', ...process.argv.slice(2)], {
    env,
    stdio: 'inherit',
  });
  const [code] = await once(tests, 'exit');
  process.exitCode = code ?? 1;
} finally {
  await container.stop();
}
