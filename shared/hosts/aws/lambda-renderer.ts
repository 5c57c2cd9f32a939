import { randomUUID } from 'node:crypto';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import pLimit from 'p-limit';
import type {
  Renderer,
  RenderRequest,
  RenderResult,
  ScriptRequest,
  ScriptResult,
} from '../../browser/renderer.ts';
import type { ChainReply, ChainRequest } from '../../query/actions/browser-call.ts';
import { clientOptions } from '../../storage/aws/clients.ts';
import { FOLDERS, RENDER_TIMEOUT_SECONDS } from '../../storage/aws/resources.ts';
import { Postponed } from '../../web/politeness/pacer.ts';
import type { AwsPlatform } from './aws-platform.ts';
import {
  decodePayload,
  encodePayload,
  MAX_PAYLOAD_LENGTH,
  type RenderCall,
  type RenderReply,
} from './render-calls.ts';

interface Failure {
  kind: 'failed';
  reason: string;
}

/** What Lambda calls a run that it ended itself. Those are put down to the page. */
const PAGE_FAULTS: Record<string, string> = {
  'Sandbox.Timedout': 'the render function ran out of time',
  'Runtime.OutOfMemory': 'the render function ran out of memory',
  'Runtime.ExitError': 'the render function crashed',
};

const THROTTLE_PAUSE_MS = 15_000;

/** Chromium in the `render` function. The SDK waits out short throttles. */
export class LambdaRenderer implements Renderer {
  readonly #client = new LambdaClient(clientOptions((RENDER_TIMEOUT_SECONDS + 30) * 1000));
  readonly #platform: AwsPlatform;
  readonly #functionName: string;
  readonly #limit: ReturnType<typeof pLimit>;

  constructor(platform: AwsPlatform, functionName: string, concurrency: number) {
    this.#platform = platform;
    this.#functionName = functionName;
    this.#limit = pLimit(concurrency);
  }

  render(request: RenderRequest): Promise<RenderResult> {
    return this.#call<RenderResult>('render', request).catch(this.#postponeThrottle);
  }

  script(request: ScriptRequest): Promise<ScriptResult> {
    return this.#call<ScriptResult>('script', request).catch(this.#postponeThrottle);
  }

  /** The signal gives the call up, so that a slice that ends leaves nothing waiting. */
  async chain(request: ChainRequest, signal: AbortSignal): Promise<ChainReply> {
    const reply = await this.#call<ChainReply>('chain', request, signal);
    if (!('kind' in reply)) return reply;
    const failure = { fault: 'transient' as const, message: reply.reason };
    return { failure, pages: [], isCacheable: false, failures: 1, notices: [], evidence: [], paces: [] };
  }

  /** The turn keeps all that it has done, and the page waits. */
  readonly #postponeThrottle = (error: Error): never => {
    if (error.name !== 'TooManyRequestsException') throw error;
    throw new Postponed(this.#platform.clock.now() + THROTTLE_PAUSE_MS);
  };

  async #call<Result>(
    method: RenderCall['method'],
    value: unknown,
    signal?: AbortSignal,
  ): Promise<Result | Failure> {
    const request = encodePayload(value);
    if (request.length > MAX_PAYLOAD_LENGTH) {
      return { kind: 'failed', reason: "the page is larger than Lambda's limit of 6 MB for a call" };
    }
    return this.#limit(() => this.#invoke<Result>(method, request, signal));
  }

  async #invoke<Result>(
    method: RenderCall['method'],
    request: string,
    abortSignal?: AbortSignal,
  ): Promise<Result | Failure> {
    const { clients, resources, objects } = this.#platform;
    const key = FOLDERS.transfers + randomUUID();
    const upload = new PutObjectCommand({ Bucket: resources.bucket, Key: key });
    const call: RenderCall = { method, request, uploadUrl: await getSignedUrl(clients.s3, upload) };
    const { FunctionError, Payload } = await this.#client.send(
      new InvokeCommand({ FunctionName: this.#functionName, Payload: JSON.stringify(call) }),
      { abortSignal },
    );
    const body = JSON.parse(Payload?.transformToString() ?? '{}');
    if (FunctionError) {
      const reason = PAGE_FAULTS[body.errorType];
      if (reason) return { kind: 'failed', reason };
      throw new Error(`The render function failed: ${body.errorMessage}`);
    }
    const reply: RenderReply = body;
    return decodePayload(
      'result' in reply ? reply.result : new TextDecoder().decode(await objects('').get(key)),
    );
  }
}
