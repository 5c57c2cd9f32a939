/** A job's secrets live in one object, apart from its state, and only until it has ended. */

import { FOLDERS } from '../../storage/aws/resources.ts';
import type { AwsPlatform } from './aws-platform.ts';

export type JobKind = 'crawls' | 'queries';

/** Each reopening of a crawl brings its own, which a late tick of the run before cannot delete. */
export function crawlSecretsId(crawl: string, generation: number): string {
  return generation === 0 ? crawl : `${crawl}.${generation}`;
}

/** Written even when empty, so that a lost object is an error and never a request without the proxy. */
export function keepSecrets(
  platform: AwsPlatform,
  kind: JobKind,
  id: string,
  secrets: object,
): Promise<void> {
  return platform.objects(secretsFolder(kind)).put(id, Buffer.from(JSON.stringify({ version: 1, secrets })));
}

export async function readSecrets<T>(platform: AwsPlatform, kind: JobKind, id: string): Promise<T> {
  return JSON.parse(new TextDecoder().decode(await platform.objects(secretsFolder(kind)).get(id))).secrets;
}

export function forgetSecrets(platform: AwsPlatform, kind: JobKind, ...ids: string[]): Promise<void> {
  return platform.objects(secretsFolder(kind)).delete(ids);
}

export function secretsFolder(kind: JobKind): string {
  return `${FOLDERS.secrets}${kind}/`;
}
