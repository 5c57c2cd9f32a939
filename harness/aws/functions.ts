import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { MB_PER_CORE } from '../../shared/storage/aws/resources.ts';
import type { Right } from './calls.ts';
import { offlineEnvironment } from './offline.ts';
import type { Invocation, Outcome } from './runtime.ts';
import type { Json } from './template.ts';

export interface FunctionSpec {
  name: string;
  arn: string;
  properties: Json;
  /** The bundle. */
  folder: string;
  allows(right: Right): boolean;
}

export interface LambdaHost {
  endpoint: string;
  scratch: string;
  skewMs: number;
}

/** One execution environment. Its access key tells the gateway who is calling. */
export interface Instance {
  accessKey: string;
  process: ChildProcess;
  busy: boolean;
  /** While this is set, the instance's calls wait, and the harness goes on as if it were dead. */
  frozen?: Promise<void>;
}

const CRASH: Outcome = { error: { errorType: 'Runtime.ExitError', errorMessage: 'Runtime exited' } };

/** A function of the template, run from its bundle in processes of its own. */
export class HostedFunction {
  /** `crawl`, `render` and so on. */
  readonly service: string;
  readonly spec: FunctionSpec;
  readonly instances: Set<Instance> = new Set();
  log = '';
  invocations = 0;
  /** As Lambda would bill: time passed or, where longer, what the CPU time would take on the function's share. */
  seconds = 0;
  readonly #host: LambdaHost;
  #started = 0;

  constructor(spec: FunctionSpec, host: LambdaHost) {
    this.service = spec.properties.Environment.Variables.POWERTOOLS_SERVICE_NAME;
    this.spec = spec;
    this.#host = host;
  }

  get running(): number {
    return [...this.instances].filter(({ busy, frozen }) => busy && !frozen).length;
  }

  async invoke(event: unknown): Promise<Outcome> {
    const instance =
      [...this.instances].find(({ busy, process }) => !busy && !process.killed) ?? this.#start();
    const invocation: Invocation = {
      event,
      timeoutMs: this.spec.properties.Timeout * 1000,
      skewMs: this.#host.skewMs,
    };
    const began = performance.now();
    const settled = new AbortController();
    instance.busy = true;
    this.invocations++;
    try {
      instance.process.send(invocation);
      const outcome: Outcome = await Promise.race([
        once(instance.process, 'message', settled).then(([outcome]) => outcome),
        once(instance.process, 'exit', settled).then(() => CRASH),
      ]);
      const cores = this.spec.properties.MemorySize / MB_PER_CORE;
      this.seconds += Math.max((performance.now() - began) / 1000, (outcome.cpuSeconds ?? 0) / cores);
      return outcome;
    } finally {
      settled.abort();
      instance.busy = false;
    }
  }

  async close(): Promise<void> {
    const exits = [...this.instances].map(({ process }) => once(process, 'exit'));
    for (const { process } of this.instances) if (process.connected) process.disconnect();
    await Promise.all(exits);
  }

  #start(): Instance {
    const { name, properties, folder } = this.spec;
    const accessKey = `${this.service}-${++this.#started}`;
    // The instances of `render` share one, so that Chromium is unpacked once.
    const scratch = join(this.#host.scratch, this.service === 'render' ? this.service : accessKey);
    mkdirSync(scratch, { recursive: true });
    const env = {
      ...properties.Environment.Variables,
      ...offlineEnvironment(this.#host.endpoint, accessKey),
      _HANDLER: properties.Handler,
      AWS_EXECUTION_ENV: `AWS_Lambda_${properties.Runtime}`,
      AWS_LAMBDA_FUNCTION_NAME: name,
      AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(properties.MemorySize),
      LAMBDA_TASK_ROOT: folder,
      NODE_COMPILE_CACHE: join(this.#host.scratch, 'compiled'),
      PATH: '/usr/bin:/bin',
      TMPDIR: scratch,
    };
    const command = [
      '-c',
      'ulimit -n 1024 && exec "$@"',
      'sh',
      process.execPath,
      ...lambdaFlags(properties.MemorySize),
      join(import.meta.dirname, 'runtime.ts'),
    ];
    const child = spawn('/bin/sh', command, { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
    const instance: Instance = { accessKey, process: child, busy: false };
    for (const output of [child.stdout, child.stderr]) {
      output?.setEncoding('utf8').on('data', (text) => {
        this.log += text;
      });
    }
    child.on('exit', () => this.instances.delete(instance));
    this.instances.add(instance);
    return instance;
  }
}

/** Lambda starts Node with these, and the sizes override those that worker threads ask for. */
function lambdaFlags(memoryMb: number): string[] {
  return [
    '--expose-gc',
    '--no-experimental-require-module',
    `--max-semi-space-size=${Math.floor(memoryMb * 0.05)}`,
    `--max-old-space-size=${Math.floor(memoryMb * 0.9)}`,
  ];
}
