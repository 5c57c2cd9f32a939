/** Stands in for Lambda's Node runtime. It runs in a bundle's folder, and takes events from its parent. */
import { randomUUID } from 'node:crypto';
import { flushCompileCache } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

export interface Invocation {
  event: unknown;
  timeoutMs: number;
  /** How far the harness has put the clock forward. */
  skewMs: number;
}

export type Outcome = { cpuSeconds?: number } & (
  | { result?: unknown }
  | { error: { errorType: string; errorMessage: string } }
);

const realNow = Date.now;

// The SDK's pauses between the tries of one throttled call come to about 35 s, and it has no setting for them.
globalThis.setTimeout = new Proxy(setTimeout, {
  apply: (real, _this, [action, ms, ...rest]) =>
    real(action, new Error().stack?.includes('refreshRetryTokenForRetry') ? ms / 100 : ms, ...rest),
});

const [file, name = ''] = String(process.env._HANDLER).split('.');
const loading = import(pathToFileURL(resolve(`${file}.mjs`)).href);

async function invoke({ event, timeoutMs, skewMs }: Invocation): Promise<Outcome> {
  Date.now = () => realNow() + skewMs;
  const deadline = Date.now() + timeoutMs;
  const context = {
    awsRequestId: randomUUID(),
    functionName: process.env.AWS_LAMBDA_FUNCTION_NAME,
    memoryLimitInMB: process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    getRemainingTimeInMillis: (): number => deadline - Date.now(),
  };
  try {
    return { result: await (await loading)[name](event, context) };
  } catch (error) {
    console.error(error);
    return { error: { errorType: (error as Error).name, errorMessage: (error as Error).message } };
  }
}

let spent = { user: 0, system: 0 };

process.on('message', async (invocation: Invocation) => {
  const outcome = await invoke(invocation);
  const { user, system } = process.cpuUsage(spent);
  spent = process.cpuUsage();
  flushCompileCache();
  process.send?.({ ...outcome, cpuSeconds: (user + system) / 1e6 });
});
process.on('disconnect', () => process.exit());
