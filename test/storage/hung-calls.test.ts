import { S3Client } from '@aws-sdk/client-s3';
import { expect, test } from 'vitest';
import { goOffline } from '../../harness/aws/offline.ts';
import { clientOptions } from '../../shared/storage/aws/clients.ts';
import { S3Objects } from '../../shared/storage/aws/s3-objects.ts';
import { serve } from '../support/servers.ts';

const TEXT = 'abcdefghijklmnopqrstuvwxyz';

/** S3 with one object. Each fault spoils one answer: it is the number of bytes after which the server falls silent. */
async function faultyS3(faults, etags = []) {
  const { origin } = await serve(({ headers }, response) => {
    const etag = etags.shift() ?? '"1"';
    if ((headers['if-match'] ?? etag) !== etag)
      return response.writeHead(412).end('<Error><Code>PreconditionFailed</Code></Error>');
    const [, first = 0, last] = /(\d+)-(\d+)?/.exec(headers.range) ?? [];
    const body = TEXT.slice(Number(first), last && Number(last) + 1);
    const fault = faults.shift();
    if (fault === 'no answer') return;
    response.writeHead(200, { etag, 'content-length': body.length }).flushHeaders();
    return fault === undefined ? response.end(body) : response.write(body.slice(0, fault));
  });
  goOffline(origin, 'test');
  return new S3Objects(new S3Client(clientOptions(300)), 'bucket', '');
}

test('a read that hangs before its answer, or in its body, goes on from where it was', async () => {
  const objects = await faultyS3(['no answer', 5, 0, 3]);
  expect(String(await objects.get('key', { offset: 2, length: 20 }))).toBe(TEXT.slice(2, 22));
});

test('a read never joins parts of two versions of an object', async () => {
  const objects = await faultyS3([5], ['"1"', '"2"', '"2"', '"2"']);
  await expect(objects.get('key')).rejects.toMatchObject({ name: 'PreconditionFailed' });
});

test('a body that never comes is given up', async () => {
  const objects = await faultyS3([0, 0, 0]);
  await expect(objects.get('key')).rejects.toMatchObject({ name: 'TimeoutError' });
});
