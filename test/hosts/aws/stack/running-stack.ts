import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, vi } from 'vitest';
import { downloadCollection } from '../../../../cli/stack/download.ts';
import { openStack } from '../../../../cli/stack/stack.ts';
import { Deployment } from '../../../../harness/aws/deployment.ts';
import { STACK_NAME, synthesize } from '../../../../harness/aws/template.ts';
import { errorKey, receiptKey } from '../../../../shared/hosts/aws/drops.ts';
import { statusOnStack } from '../../../../shared/hosts/aws/published.ts';
import { sitefold } from '../../../support/cli.ts';
import { tempFolder } from '../../../support/folders.ts';

// Each cold start loads a bundle, and a busy machine makes that slow.
vi.setConfig({ testTimeout: 240_000 });

export const CONTACT = 'ops@example.org';
/** A collection of the last release. */
export const RELEASED = join(import.meta.dirname, '../../../fixtures/format-1/collection');

const folder = mkdtempSync(join(tmpdir(), 'sitefold-test-'));
const options = {
  network: 'loopback',
  contact: CONTACT,
  maxPages: 500,
  readableBuckets: ['inputs/open', 'archives'],
  extensions: join(import.meta.dirname, 'extensions.ts'),
};
export const aws = await Deployment.start(synthesize(options, folder));
export const stack = await openStack(STACK_NAME);
// The client's polls are up to two seconds apart.
const { clock } = stack.platform;
stack.platform.clock = { ...clock, sleep: (ms, signal) => clock.sleep(ms / 10, signal) };
export const bucket = stack.platform.objects('');

afterEach(() => {
  aws.messageFault = undefined;
  aws.services.callFault = undefined;
  Object.assign(aws.services.athena, {
    whileRunning: undefined,
    onPage: undefined,
    isOverScanLimit: false,
    starts: 0,
    cancellations: 0,
  });
  expect(aws.services.violations.splice(0)).toEqual([]);
});

afterAll(async () => {
  await aws.close();
  rmSync(folder, { recursive: true, force: true });
});

export async function keysUnder(prefix) {
  return (await Array.fromAsync(bucket.list(prefix))).map(({ key }) => key);
}

export async function textAt(key) {
  return (await keysUnder(key)).includes(key) ? Buffer.from(await bucket.get(key)).toString() : undefined;
}

/** Drops a file, lets the stack come to rest, and gives the receipt or the error object. */
export async function drop(key, body) {
  await bucket.put(key, Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)));
  return aws.until(async () => {
    const [receipt, error] = [await textAt(receiptKey(key)), await textAt(errorKey(key))];
    return (receipt ?? error) && { ...JSON.parse(receipt ?? '{}'), error };
  });
}

/** Waits for a crawl's manifest, and pulls the collection. */
export async function collect(crawl) {
  const status = await aws.until(async () => {
    const status = await statusOnStack(stack.platform, crawl);
    return ['published', 'failed'].includes(status.state) && status;
  });
  expect(status.error).toBeUndefined();
  const out = tempFolder();
  return { status, out, manifest: await downloadCollection(stack.platform, crawl, out, () => {}) };
}

export function cli(...args) {
  return aws.during(sitefold([...args, '--stack', STACK_NAME]));
}

export function allLogs() {
  return Object.values(aws.functions)
    .map(({ log }) => log)
    .join('');
}
