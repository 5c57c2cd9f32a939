import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const OWNER = /^sitefold-[a-z]+-pid(\d+)-/;

/**
 * A new folder in the system's temporary one. Those that dead processes left there are removed first: users kill
 * commands, and Lambda keeps the files of an invocation that timed out.
 */
export function createTempFolder(purpose: string): { path: string } & Disposable {
  for (const name of readdirSync(tmpdir())) {
    const owner = OWNER.exec(name)?.[1];
    if (owner && !isRunning(Number(owner))) removeIfAllowed(join(tmpdir(), name));
  }
  const path = mkdtempSync(join(tmpdir(), `sitefold-${purpose}-pid${process.pid}-`));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

function removeIfAllowed(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // It is another user's.
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
