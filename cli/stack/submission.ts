import { randomUUID } from 'node:crypto';
import { InputError } from '../../shared/errors.ts';
import type { AwsPlatform } from '../../shared/hosts/aws/aws-platform.ts';
import { errorKey, type Receipt, receiptKey } from '../../shared/hosts/aws/drops.ts';
import { ifNamed } from '../../shared/storage/aws/clients.ts';
import { SUBMITTED } from '../../shared/storage/aws/resources.ts';

const POLL_MS = 500;
const NOTICE_MS = 20_000;
/** A query's file may have to wait for a slice of another query to end. */
const PATIENCE_MS = 20 * 60_000;

/** Drops a file as a user would, waits for the stack's answer, and gives the ID of what it started. */
export async function submitFile(
  platform: AwsPlatform,
  folder: string,
  name: string,
  text: string,
): Promise<string> {
  const { clock, resources } = platform;
  const bucket = platform.objects('');
  const read = (key: string): Promise<string | undefined> =>
    bucket
      .get(key)
      .then((bytes) => new TextDecoder().decode(bytes), ifNamed(['MissingObjectError'], undefined));
  const key = `${folder}${SUBMITTED}${randomUUID()}/${name}`;
  await bucket.put(key, Buffer.from(text));

  const notice = setTimeout(() => console.error('Waiting for the stack to take the file ...'), NOTICE_MS);
  try {
    for (const deadline = clock.now() + PATIENCE_MS; clock.now() < deadline; ) {
      await clock.sleep(POLL_MS);
      const receipt = await read(receiptKey(key));
      if (receipt) return (JSON.parse(receipt) as Receipt).id;
      const error = await read(errorKey(key));
      if (error) throw new InputError(error.trim());
    }
  } finally {
    clearTimeout(notice);
  }
  throw new Error(
    `The stack has not taken s3://${resources.bucket}/${key}. See its dashboard and docs/runbook.md.`,
  );
}
