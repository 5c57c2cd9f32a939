import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export interface Measurement {
  seconds: number;
  /** Of the command and every process that it waited for. */
  cpuSeconds: number;
  peakMb: number;
  /** The sum of the proportional set sizes of the processes under it: Chromium, if any. */
  childrenPeakMb: number;
  stdout: string;
}

export const ROOT: string = join(import.meta.dirname, '../..');
/** The compiled command, as users install it. */
export const SITEFOLD: string[] = [process.execPath, join(ROOT, 'dist/cli/bin.cjs')];

const TICKS_PER_SECOND = 100;
const SAMPLE_MS = 250;
/** Adding up a browser's pages takes CPU time from what is being measured. */
const SAMPLES_PER_CHILDREN = 8;

/** Linux only: the figures come from /proc. */
export async function measure(
  [command = '', ...args]: string[],
  { cwd = ROOT, codes = [0] } = {},
): Promise<Measurement> {
  const [cpuBefore, began] = [childrenCpu(), performance.now()];
  const child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  let [peakMb, childrenPeakMb, samples] = [0, 0, 0];
  const sampler = setInterval(() => {
    const pid = child.pid ?? 0;
    peakMb = Math.max(peakMb, megabytes(`${pid}/status`, 'VmHWM'));
    if (++samples % SAMPLES_PER_CHILDREN !== 0) return;
    childrenPeakMb = Math.max(
      childrenPeakMb,
      descendants(pid).reduce((sum, other) => sum + megabytes(`${other}/smaps_rollup`, 'Pss'), 0),
    );
  }, SAMPLE_MS);
  const [[code], stdout, stderr] = await Promise.all([
    once(child, 'exit'),
    text(child.stdout),
    text(child.stderr),
  ]).finally(() => clearInterval(sampler));
  if (!codes.includes(code))
    throw new Error(`${command} ${args.join(' ')} exited with ${code}:\n${stderr.slice(-2000)}`);
  return {
    seconds: (performance.now() - began) / 1000,
    cpuSeconds: childrenCpu() - cpuBefore,
    peakMb,
    childrenPeakMb,
    stdout,
  };
}

export function median(runs: Measurement[]): Measurement {
  return runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1] as Measurement;
}

export function describe({ seconds, cpuSeconds, peakMb, childrenPeakMb }: Measurement): string {
  const browser = childrenPeakMb > 0 ? ` + ${Math.round(childrenPeakMb)} MB in child processes` : '';
  return `${seconds.toFixed(1)} s, ${cpuSeconds.toFixed(1)} CPU-s, ${Math.round(peakMb)} MB${browser}`;
}

export function documentsIn(collection: string): number {
  return JSON.parse(readFileSync(join(collection, 'manifest.json'), 'utf8')).counts.documents;
}

function childrenCpu(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[13]) + Number(fields[14])) / TICKS_PER_SECOND;
}

function descendants(pid: number): number[] {
  const threads = orElse(() => readdirSync(`/proc/${pid}/task`), []);
  const children = threads
    .flatMap((thread) => read(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .map(Number);
  return children.flatMap((child) => [child, ...descendants(child)]);
}

function megabytes(file: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(read(file))?.[1] ?? 0) / 1024;
}

function read(file: string): string {
  return orElse(() => readFileSync(`/proc/${file}`, 'utf8'), '');
}

/** A process may end between two reads. */
function orElse<T>(attempt: () => T, fallback: T): T {
  try {
    return attempt();
  } catch {
    return fallback;
  }
}
