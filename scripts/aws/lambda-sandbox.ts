/** An execution environment like Lambda's: its own runtime client and Runtime API, in a sandbox, frozen when idle. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { urlOf } from '../../harness/aws/emulators.ts';
import { type Launch, type Runtime, WITH_FEW_DESCRIPTORS } from '../../harness/aws/functions.ts';
import type { Invocation, Outcome } from '../../harness/aws/runtime.ts';

export interface SandboxTools {
  bwrap: string;
  /** The folder in which `aws-lambda-ric` is installed. */
  runtime: string;
}

export const SANDBOX_UID = 993;
/** Lambda's user, whose home does not exist. */
const PASSWD = `sbx_user1051:x:${SANDBOX_UID}:990::/home/sbx_user1051:/sbin/nologin\n`;

const NODE_PREFIX = resolve(process.execPath, '../..');
const SYSTEM_FILES = [
  '/usr',
  '/bin',
  '/lib',
  '/lib64',
  '/etc/hosts',
  '/etc/ld.so.cache',
  '/sys',
  NODE_PREFIX,
];

/** Gives one runtime its events, one at a time. */
class RuntimeApi {
  readonly server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, async (request, response) => {
    if (request.url?.endsWith('/invocation/next')) return this.#asked.resolve(response);
    const body = await json(request).catch(() => undefined);
    response.writeHead(202, { 'content-type': 'application/json' }).end('{"status":"OK"}');
    const isResult = request.url?.endsWith('/response');
    this.#answered.resolve((isResult ? { result: body } : { error: body }) as Outcome);
  });
  #asked = Promise.withResolvers<ServerResponse>();
  #answered = Promise.withResolvers<Outcome>();

  /** As on Lambda, an invocation is over when the runtime has answered and asks for the next. */
  async invoke({ event, timeoutMs }: Invocation, arn: string): Promise<Outcome> {
    const response = await this.#asked.promise;
    [this.#asked, this.#answered] = [Promise.withResolvers(), Promise.withResolvers()];
    response.setHeader('content-type', 'application/json');
    response.setHeader('lambda-runtime-aws-request-id', randomUUID());
    response.setHeader('lambda-runtime-deadline-ms', Date.now() + timeoutMs);
    response.setHeader('lambda-runtime-invoked-function-arn', arn);
    response.setHeader('lambda-runtime-trace-id', 'Root=1-00000000-000000000000000000000000;Sampled=0');
    response.end(JSON.stringify(event));
    const [outcome] = await Promise.all([this.#answered.promise, this.#asked.promise]);
    return outcome;
  }
}

export async function launchSandbox(tools: SandboxTools, launch: Launch): Promise<Runtime> {
  const api = new RuntimeApi();
  await once(api.server.listen(0, '127.0.0.1'), 'listening');
  mkdirSync(launch.scratch, { recursive: true });
  writeFileSync(`${launch.scratch}.passwd`, PASSWD);
  const client = '/var/runtime/node_modules/aws-lambda-ric/index.mjs';
  const command = [...WITH_FEW_DESCRIPTORS, process.execPath, ...launch.nodeFlags, client];
  const child = spawn(tools.bwrap, [...confinement(tools, launch), ...command], {
    env: {
      ...launch.env,
      AWS_LAMBDA_RUNTIME_API: new URL(urlOf(api.server)).host,
      AWS_LAMBDA_FUNCTION_VERSION: '$LATEST',
      AWS_LAMBDA_LOG_GROUP_NAME: 'group',
      AWS_LAMBDA_LOG_STREAM_NAME: 'stream',
      LAMBDA_TASK_ROOT: '/var/task',
      LAMBDA_RUNTIME_DIR: '/var/runtime',
      TZ: ':UTC',
    },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  child.on('exit', () => api.server.close().closeAllConnections());
  const pid = child.pid as number;
  return {
    process: child,
    async invoke(invocation: Invocation): Promise<Outcome> {
      signalAll(pid, 'SIGCONT');
      using _limit = setTimeout(() => child.kill('SIGKILL'), invocation.timeoutMs).unref();
      const outcome = await api.invoke(invocation, launch.spec.arn);
      signalAll(pid, 'SIGSTOP');
      return outcome;
    },
    // The sandbox's processes end with it, frozen or not.
    stop: () => child.kill('SIGKILL'),
  };
}

/** Only /tmp can be written, and nothing of the checkout can be read. */
function confinement({ runtime }: SandboxTools, { spec, scratch }: Launch): string[] {
  return [
    ['--unshare-user', '--uid', String(SANDBOX_UID), '--gid', '990', '--unshare-pid', '--die-with-parent'],
    ['--bind', scratch, '/tmp', '--ro-bind', `${scratch}.passwd`, '/etc/passwd'],
    ...SYSTEM_FILES.map((path) => ['--ro-bind-try', path, path]),
    ['--ro-bind', runtime, '/var/runtime', '--ro-bind', spec.folder, '/var/task', '--chdir', '/var/task'],
    ['--proc', '/proc', '--dev', '/dev', '--remount-ro', '/dev', '--remount-ro', '/'],
  ].flat();
}

/** By descent, since Chromium leads a process group of its own. */
export function descendantsOf(pid: number): number[] {
  return globSync(`/proc/${pid}/task/*/children`)
    .flatMap((path) => unlessGone(() => readFileSync(path, 'utf8'))?.match(/\d+/g) ?? [])
    .map(Number)
    .flatMap((child) => [child, ...descendantsOf(child)]);
}

function signalAll(pid: number, signal: 'SIGSTOP' | 'SIGCONT'): void {
  for (const each of descendantsOf(pid)) unlessGone(() => process.kill(each, signal));
}

function unlessGone<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}
