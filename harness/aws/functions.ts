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

export interface Launch {
  spec: FunctionSpec;
  env: Record<string, string>;
  /** Lambda's /tmp. */
  scratch: string;
  nodeFlags: string[];
}

/** A process that has loaded a bundle. Its standard output and error are pipes. */
export interface Runtime {
  process: ChildProcess;
  /** It need not settle when the process exits. */
  invoke(invocation: Invocation): Promise<Outcome>;
  stop(): void;
}

export type Launcher = (launch: Launch) => Promise<Runtime>;

export interface LambdaHost {
  endpoint: string;
  scratch: string;
  skewMs: number;
  launcher: Launcher;
}

/** One execution environment. Its access key tells the gateway who is calling. */
export interface Instance extends Runtime {
  accessKey: string;
  busy: boolean;
  /** While this is set, the instance's calls wait, and the harness goes on as if it were dead. */
  frozen?: Promise<void>;
}

/** Runs the rest of a command line with Lambda's number of file descriptors. */
export const WITH_FEW_DESCRIPTORS: string[] = ['/bin/sh', '-c', 'ulimit -n 1024 && exec "$@"', 'sh'];

const CRASH: Outcome = { error: { errorType: 'Runtime.ExitError', errorMessage: 'Runtime exited' } };

/** A function of the template, run from its bundle in processes of its own. */
export class HostedFunction {
  /** `crawl`, `render` and so on. */
  readonly service: string;
  readonly spec: FunctionSpec;
  readonly instances: Set<Instance> = new Set();
  log = '';
  invocations = 0;
  coldStarts = 0;
  /** As Lambda would bill: time passed or, where longer, what the CPU time would take on the function's share. */
  seconds = 0;
  /** Of its Node processes. */
  cpuSeconds = 0;
  readonly #host: LambdaHost;
  #launching = 0;

  constructor(spec: FunctionSpec, host: LambdaHost) {
    this.service = spec.properties.Environment.Variables.POWERTOOLS_SERVICE_NAME;
    this.spec = spec;
    this.#host = host;
  }

  get running(): number {
    return this.#launching + [...this.instances].filter(({ busy, frozen }) => busy && !frozen).length;
  }

  async invoke(event: unknown): Promise<Outcome> {
    const instance =
      [...this.instances].find(({ busy, process }) => !busy && !process.killed) ?? (await this.#start());
    const began = performance.now();
    const settled = new AbortController();
    instance.busy = true;
    this.invocations++;
    try {
      const outcome = await Promise.race([
        instance.invoke({ event, timeoutMs: this.spec.properties.Timeout * 1000, skewMs: this.#host.skewMs }),
        once(instance.process, 'exit', settled).then(() => CRASH),
      ]);
      const cores = this.spec.properties.MemorySize / MB_PER_CORE;
      this.seconds += Math.max((performance.now() - began) / 1000, (outcome.cpuSeconds ?? 0) / cores);
      this.cpuSeconds += outcome.cpuSeconds ?? 0;
      return outcome;
    } finally {
      settled.abort();
      instance.busy = false;
    }
  }

  /** Ends every instance. The next invocation starts another. */
  async close(): Promise<void> {
    const exits = [...this.instances].map(({ process }) => once(process, 'exit'));
    for (const instance of this.instances) instance.stop();
    await Promise.all(exits);
  }

  async #start(): Promise<Instance> {
    const { spec } = this;
    const { name, properties } = spec;
    const accessKey = `${this.service}-${++this.coldStarts}`;
    const scratch = join(this.#host.scratch, accessKey);
    const env = {
      ...properties.Environment.Variables,
      ...offlineEnvironment(this.#host.endpoint, accessKey),
      _HANDLER: properties.Handler,
      AWS_EXECUTION_ENV: `AWS_Lambda_${properties.Runtime}`,
      AWS_LAMBDA_FUNCTION_NAME: name,
      AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(properties.MemorySize),
      PATH: '/usr/bin:/bin',
    };
    this.#launching++;
    const runtime = await this.#host.launcher({
      spec,
      env,
      scratch,
      nodeFlags: lambdaFlags(properties.MemorySize),
    });
    this.#launching--;
    const instance: Instance = { ...runtime, accessKey, busy: true };
    for (const output of [runtime.process.stdout, runtime.process.stderr]) {
      output?.setEncoding('utf8').on('data', (text) => {
        this.log += text;
      });
    }
    runtime.process.on('exit', () => this.instances.delete(instance));
    this.instances.add(instance);
    return instance;
  }
}

/** Starts `runtime.ts`, whose clock the harness can put forward. */
export async function launchStandIn({ spec, env, scratch, nodeFlags }: Launch): Promise<Runtime> {
  // The instances of `render` share one, so that Chromium is unpacked once.
  const TMPDIR = scratch.replace(/render-\d+$/, 'render');
  mkdirSync(TMPDIR, { recursive: true });
  const [shell = '', ...args] = [
    ...WITH_FEW_DESCRIPTORS,
    process.execPath,
    ...nodeFlags,
    join(import.meta.dirname, 'runtime.ts'),
  ];
  const child = spawn(shell, args, {
    cwd: spec.folder,
    env: {
      ...env,
      TMPDIR,
      LAMBDA_TASK_ROOT: spec.folder,
      NODE_COMPILE_CACHE: join(scratch, '..', 'compiled'),
    },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  return {
    process: child,
    invoke: (invocation) => new Promise((resolve) => child.once('message', resolve).send(invocation)),
    stop: () => child.connected && child.disconnect(),
  };
}

/** Lambda starts Node with these, and the sizes override those that worker threads ask for. */
function lambdaFlags(memoryMb: number): string[] {
  return [
    '--expose-gc',
    '--no-experimental-require-module',
    '--no-experimental-detect-module',
    `--max-semi-space-size=${Math.floor(memoryMb * 0.05)}`,
    `--max-old-space-size=${Math.floor(memoryMb * 0.9)}`,
  ];
}
