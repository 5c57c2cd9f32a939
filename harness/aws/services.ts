import { setTimeout } from 'node:timers/promises';
import { type Call, errorReply, jsonReply, type Reply, type Right } from './calls.ts';
import type { Emulators } from './emulators.ts';
import { FakeAthena } from './fake-athena.ts';
import { FakeGlue } from './fake-glue.ts';
import type { HostedFunction, Instance } from './functions.ts';
import type { Route } from './gateway.ts';
import { arnOf, type ResolvedTemplate, STACK_NAME } from './template.ts';
import { Versions } from './versions.ts';

/** A promise freezes the caller until it settles. */
export type CallFault = 'throttle' | 'deny' | 'killBefore' | 'killAfter' | 'loseReply' | Promise<void>;

export interface LoggedCall {
  /** The function that made it. */
  caller: string;
  service: string;
  operation: string;
  sentBytes: number;
  receivedBytes: number;
}

const MAX_INVOKE_BYTES = 6 << 20;
const THROTTLES: Record<string, [status: number, code: string]> = {
  s3: [503, 'SlowDown'],
  lambda: [429, 'TooManyRequestsException'],
};

/** AWS as the functions see it: IAM, then any fault, then an emulator or a fake. */
export class Services {
  readonly glue: FakeGlue;
  readonly athena: FakeAthena;
  readonly versions: Versions;
  /** By receipt handle, in milliseconds. The emulator's would follow the real clock. */
  readonly visibilities: Map<string, number> = new Map();
  readonly calls: LoggedCall[] = [];
  /** Calls that a role does not allow, and the harness's own errors. Any of them fails the run. */
  readonly violations: string[] = [];
  /** Added to each request that a function makes to S3, SQS or DynamoDB. */
  latencyMs = 0;
  callFault?: (call: Call, caller: string) => CallFault | undefined;
  /** For a function's code that a test runs itself: the function whose role must allow the owner's calls. */
  ownerActsAs?: string;
  onDelayed: (queueUrl: string, body: string, delayMs: number) => void = () => {};
  readonly #template: ResolvedTemplate;
  readonly #emulators: Emulators;
  readonly #functions: Record<string, HostedFunction>;

  constructor(template: ResolvedTemplate, emulators: Emulators, functions: Record<string, HostedFunction>) {
    this.#template = template;
    this.#emulators = emulators;
    this.#functions = functions;
    this.versions = new Versions(emulators.endpoints.s3);
    this.glue = new FakeGlue(template);
    this.athena = new FakeAthena(template, this.glue);
  }

  readonly route: Route = async (call, forward) => {
    if (call.accessKey === 'owner' && this.#checkOwner(call.needs))
      return this.#answer(call, forward, (rights) => this.#checkOwner(rights));
    const caller = this.#functions[call.accessKey.split('-')[0] ?? ''];
    const instance = [...(caller?.instances ?? [])].find(({ accessKey }) => accessKey === call.accessKey);
    if (!caller || !instance) return undefined;
    const may = (rights: Right[]): boolean => {
      const missing = rights.filter((right) => !caller.spec.allows(right));
      this.violations.push(
        ...missing.map(([action, resource]) => `${caller.service} may not ${action} ${resource}`),
      );
      return missing.length === 0;
    };
    if (!may(call.needs)) return errorReply(call, 403, 'AccessDenied', 'The role does not allow this.');

    if (this.latencyMs > 0 && call.service in this.#emulators.endpoints) await setTimeout(this.latencyMs);
    const reply = await this.#withFault(call, caller.service, instance, () =>
      this.#answer(call, forward, may),
    );
    // S3 admits that a key is missing only to those who may list the bucket.
    if (call.service === 's3' && reply?.status === 404) {
      const bucket = call.url.pathname.split('/')[1] ?? '';
      if (!caller.spec.allows(['s3:ListBucket', arnOf('s3', bucket)])) {
        return errorReply(call, 403, 'AccessDenied', 'Access Denied');
      }
    }
    const { service, operation, body } = call;
    const sizes = { sentBytes: body.length, receivedBytes: reply?.body.length ?? 0 };
    this.calls.push({ caller: caller.service, service, operation, ...sizes });
    return reply;
  };

  #checkOwner(rights: Right[]): true {
    const role = this.#functions[this.ownerActsAs ?? ''];
    for (const right of rights)
      if (role?.spec.allows(right) === false)
        this.violations.push(`${role.service} may not ${right.join(' ')}`);
    return true;
  }

  async #withFault(
    call: Call,
    caller: string,
    instance: Instance,
    answer: () => Promise<Reply>,
  ): Promise<Reply | undefined> {
    await instance.frozen;
    const fault = this.callFault?.(call, caller);
    if (fault instanceof Promise) {
      instance.frozen = fault;
      await fault;
      instance.frozen = undefined;
    }
    if (fault === 'deny') return errorReply(call, 403, 'AccessDenied', 'Access Denied');
    if (fault === 'throttle')
      return errorReply(call, ...(THROTTLES[call.service] ?? [400, 'ThrottlingException']), 'Slow down.');
    const reply = fault === 'killBefore' ? undefined : await answer();
    if (fault !== 'killBefore' && fault !== 'killAfter') return fault === 'loseReply' ? undefined : reply;
    instance.process.kill('SIGKILL');
    return undefined;
  }

  async #answer(
    call: Call,
    forward: Parameters<Route>[1],
    may: (rights: Right[]) => boolean,
  ): Promise<Reply> {
    if (call.service === 'lambda') return this.#invoke(call);
    if (call.service === 'glue') return this.glue.answer(call);
    if (call.service === 'athena') return this.athena.answer(call, may);
    if (call.service === 'cloudformation') return this.#describeStack(call);
    if (call.service === 's3') return this.versions.answer(call, () => forward(this.#emulators.endpoints.s3));
    if (call.operation === 'ChangeMessageVisibility') {
      this.visibilities.set(call.input.ReceiptHandle, call.input.VisibilityTimeout * 1000);
      return jsonReply({});
    }
    for (const { MessageBody, DelaySeconds } of call.input?.Entries ?? []) {
      if (DelaySeconds > 0) this.onDelayed(call.input.QueueUrl, MessageBody, DelaySeconds * 1000);
    }
    return forward(this.#emulators.endpoints[call.service as keyof Emulators['endpoints']]);
  }

  async #invoke(call: Call): Promise<Reply> {
    const hosted = Object.values(this.#functions).find(({ spec }) => spec.arn === call.needs[0]?.[1]);
    if (!hosted) return errorReply(call, 404, 'ResourceNotFoundException', 'No such function.');
    if (call.body.length > MAX_INVOKE_BYTES)
      return errorReply(call, 413, 'RequestTooLargeException', 'Too large.');
    const outcome = await hosted.invoke(JSON.parse(call.body.toString()));
    const reply = 'error' in outcome ? undefined : jsonReply(outcome.result);
    if (reply && reply.body.length <= MAX_INVOKE_BYTES) return reply;
    const error = 'error' in outcome ? outcome.error : { errorType: 'Function.ResponseSizeTooLarge' };
    return { ...jsonReply(error), headers: { 'x-amz-function-error': 'Unhandled' } };
  }

  #describeStack({ body }: Call): Reply {
    const name = new URLSearchParams(body.toString()).get('StackName');
    if (name !== STACK_NAME) {
      const error = `<Code>ValidationError</Code><Message>Stack with id ${name} does not exist</Message>`;
      return { status: 400, body: `<ErrorResponse><Error>${error}</Error></ErrorResponse>` };
    }
    const outputs = Object.entries(this.#template.outputs()).map(
      ([key, value]) => `<member><OutputKey>${key}</OutputKey><OutputValue>${value}</OutputValue></member>`,
    );
    const stacks = `<Stacks><member><Outputs>${outputs.join('')}</Outputs></member></Stacks>`;
    return {
      status: 200,
      body: `<DescribeStacksResponse><DescribeStacksResult>${stacks}</DescribeStacksResult></DescribeStacksResponse>`,
    };
  }
}
