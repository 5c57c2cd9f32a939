import { hash } from 'node:crypto';
import { mkdtempSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';

/** Containers may share the folder, and even a host name, but cannot see each other's processes. */
const HOST = hash('md5', hostname() + processNamespace()).slice(0, 6);
const OWNER = new RegExp(`^sitefold-[a-z]+-${HOST}-(\\d+)-(\\w+)`);
/** A restarted container gives its process the same number again. Threads share this time. */
const STARTED_AT = Math.round(performance.timeOrigin).toString(36);

/**
 * A new folder, by default in the system's temporary one. Those that dead processes left there are removed first: users kill
 * commands, and Lambda keeps the files of an invocation that timed out.
 */
export function createTempFolder(purpose: string, parent: string = tmpdir()): { path: string } & Disposable {
  for (const name of readdirSync(parent)) {
    const [, owner, startedAt] = OWNER.exec(name) ?? [];
    if (owner) removeIfAbandoned(join(parent, name), Number(owner), startedAt);
  }
  const path = mkdtempSync(join(parent, `sitefold-${purpose}-${HOST}-${process.pid}-${STARTED_AT}-`));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

function removeIfAbandoned(path: string, owner: number, startedAt?: string): void {
  try {
    const isAbandoned = owner === process.pid ? startedAt !== STARTED_AT : !isRunning(owner);
    if (isAbandoned) rmSync(path, { recursive: true, force: true });
  } catch {
    // It is another user's, or has just gone.
  }
}

function processNamespace(): string {
  // A sandbox's folder is its own, and a restarted runtime may be in a new namespace.
  if (process.env.AWS_LAMBDA_FUNCTION_NAME) return '';
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return '';
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
