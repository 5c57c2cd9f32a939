import { spawn } from 'node:child_process';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { createTempFolder } from '../../storage/temp-folders.ts';

/** A temporary folder that is removed however this process ends. */
export interface ScratchFolder {
  path: string;
  /** Names the process group that works in the folder, which then ends with it. */
  adopt(group: number): void;
  remove(): Promise<void>;
}

/** Its input closes when this process dies, even by SIGKILL. A browser that was just starting may write once more. */
const JANITOR =
  'read group; read rest; [ -n "$group" ] && kill -KILL "-$group"; rm -rf "$1"; sleep 1; rm -rf "$1"';

export function createScratchFolder(): ScratchFolder {
  const { path } = createTempFolder('scratch');
  const janitor = spawn('/bin/sh', ['-c', JANITOR, 'sitefold-janitor', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    cwd: tmpdir(),
  });
  // Where there is no shell, the next start removes what a killed process left.
  const ended = new Promise((resolve) => janitor.on('exit', resolve).on('error', resolve));
  janitor.unref();
  (janitor.stdin.on('error', () => {}) as Socket).unref?.();
  return {
    path,
    adopt: (group) => void janitor.stdin.write(`${group}\n`),
    async remove(): Promise<void> {
      await rm(path, { recursive: true, force: true, maxRetries: 5 });
      janitor.ref();
      janitor.kill('SIGKILL');
      await ended;
    },
  };
}
