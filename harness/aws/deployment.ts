/** The synthesized stack, running on this machine. */
import { mkdtempSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { type Emulators, startEmulators, urlOf } from './emulators.ts';
import { EventSource, type MessageFault } from './event-sources.ts';
import { HostedFunction, type LambdaHost, type Launcher, launchStandIn } from './functions.ts';
import { startGateway } from './gateway.ts';
import { rightsOf } from './iam.ts';
import { goOffline } from './offline.ts';
import { provision } from './provisioning.ts';
import { Services } from './services.ts';
import { type Assembly, type Json, ResolvedTemplate } from './template.ts';

const MINUTE_MS = 60_000;
const POLL_MS = 200;
/** Idle minutes after which a run is taken to be stuck. */
const MOST_IDLE_MINUTES = 240;

export class Deployment {
  readonly template: ResolvedTemplate;
  readonly services: Services;
  readonly functions: Record<string, HostedFunction> = {};
  readonly sources: EventSource[] = [];
  messageFault?: (body: Json) => MessageFault | undefined;
  readonly #emulators: Emulators;
  readonly #host: LambdaHost;
  readonly #handling = new Set<Promise<unknown>>();
  #timers: { at: number; action: () => Promise<unknown> }[] = [];
  #gateway?: Server;

  private constructor(template: Json, emulators: Emulators, launcher: Launcher) {
    this.#host = { endpoint: '', scratch: mkdtempSync(join(tmpdir(), 'sitefold-')), skewMs: 0, launcher };
    this.template = new ResolvedTemplate(template);
    this.#emulators = emulators;
    this.services = new Services(this.template, emulators, this.functions);
  }

  /** From here on, this process's AWS clients act as the stack's owner. */
  static async start(
    { folder, template }: Assembly,
    launcher: Launcher = launchStandIn,
  ): Promise<Deployment> {
    const deployment = new Deployment(template, await startEmulators(), launcher);
    await deployment.#open(folder);
    return deployment;
  }

  /** Runs the stack until the promise settles, and gives its value. */
  async during<T>(work: Promise<T>): Promise<T> {
    let settled = false;
    const settle = (): void => {
      settled = true;
    };
    work.then(settle, settle);
    while (!settled)
      if (!(await this.#pump())) await Promise.race([work.catch(() => {}), setTimeout(POLL_MS)]);
    return work;
  }

  /** Runs the stack until it is idle and the condition holds. Idle minutes pass at once, each with its tick. */
  async until<T>(condition: () => T | Promise<T>): Promise<NonNullable<T>> {
    for (let minutes = 0; minutes < MOST_IDLE_MINUTES; minutes++) {
      while (await this.#pump());
      const value = await condition();
      if (value) return value;
      await this.passMinute();
    }
    const logs = Object.values(this.functions).map(({ log }) => log.slice(-3000));
    throw new Error(`The stack is stuck.\n${logs.join('\n')}`);
  }

  /** Minutes that the harness has skipped. */
  get minutes(): number {
    return this.#host.skewMs / MINUTE_MS;
  }

  async passMinute(): Promise<void> {
    this.#host.skewMs += MINUTE_MS;
    const due = this.#timers.filter(({ at }) => at <= this.#host.skewMs);
    this.#timers = this.#timers.filter((timer) => !due.includes(timer));
    for (const { action } of due) await action();
    await this.tick();
  }

  /** Runs what is on a schedule. */
  async tick(): Promise<void> {
    for (const { properties } of this.template.resources('AWS::Events::Rule')) {
      for (const { Arn } of properties.Targets) await this.#functionAt(Arn).invoke({ source: 'aws.events' });
    }
  }

  /** As AWS does to connections that have been idle. */
  closeConnections(): void {
    this.#gateway?.closeAllConnections();
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.functions).map((hosted) => hosted.close()));
    await Promise.allSettled(this.#handling);
    this.#gateway?.close().closeAllConnections();
    await this.#emulators.close();
    rmSync(this.#host.scratch, { recursive: true, force: true });
  }

  async #open(folder: string): Promise<void> {
    const { services, template } = this;
    this.#gateway = await startGateway(services.route, (error) => services.violations.push(String(error)));
    this.#host.endpoint = urlOf(this.#gateway);
    goOffline(this.#host.endpoint, 'owner');
    await provision(template, this.#emulators, services.versions);

    for (const { name, arn, properties, metadata } of template.resources('AWS::Lambda::Function')) {
      const bundle = resolve(folder, metadata['aws:asset:path']);
      const spec = { name, arn, properties, folder: bundle, allows: rightsOf(template, properties.Role) };
      const hosted = new HostedFunction(spec, this.#host);
      this.functions[hosted.service] = hosted;
    }
    const sqs = new SQSClient({ endpoint: this.#emulators.endpoints.sqs, useQueueUrlAsEndpoint: false });
    const after = (ms: number, action: () => Promise<unknown>): void => {
      this.#timers.push({ at: this.#host.skewMs + ms, action });
    };
    // The emulator's delays follow the real clock, so a copy follows the harness's.
    services.onDelayed = (QueueUrl, MessageBody, ms) =>
      after(ms, () => sqs.send(new SendMessageCommand({ QueueUrl, MessageBody })));
    const onFailure = ({ service, log }: HostedFunction): void => {
      if (!services.callFault)
        services.violations.push(`${service} failed with no fault: ${log.slice(-3000)}`);
    };
    const around = {
      sqs,
      after,
      onFailure,
      visibilities: services.visibilities,
      completed: (body: string) => services.versions.inEvent(body),
      messageFault: (body: Json) => this.messageFault?.(body),
    };
    const queues = template.resources('AWS::SQS::Queue');
    for (const { properties } of template.resources('AWS::Lambda::EventSourceMapping')) {
      const queue = queues.find(({ arn }) => arn === properties.EventSourceArn);
      const url = template.refs.get(queue?.id ?? '') ?? '';
      const visibilityMs = queue?.properties.VisibilityTimeout * 1000;
      this.sources.push(
        new EventSource(properties, { url, visibilityMs }, this.#functionAt(properties.FunctionName), around),
      );
    }
  }

  /** Hands out messages and waits a moment for a function. Says whether anything is going on. */
  async #pump(): Promise<boolean> {
    const { violations } = this.services;
    if (violations.length > 0) throw new Error(violations.splice(0).join('\n'));
    const frozen = Object.values(this.functions).flatMap(({ instances }) =>
      [...instances].filter(({ frozen }) => frozen),
    );
    const wasBusy = this.#handling.size > frozen.length;
    let received = false;
    for (const source of this.sources) {
      const { handled } = (await source.poll()) ?? {};
      if (!handled) continue;
      received = true;
      const tracked: Promise<unknown> = handled
        .catch((error) => violations.push(String(error)))
        .finally(() => this.#handling.delete(tracked));
      this.#handling.add(tracked);
    }
    if (wasBusy && !received && this.#handling.size > 0)
      await Promise.race([...this.#handling, setTimeout(POLL_MS)]);
    return wasBusy || received;
  }

  #functionAt(nameOrArn: string): HostedFunction {
    const found = Object.values(this.functions).find(({ spec }) => [spec.name, spec.arn].includes(nameOrArn));
    if (!found) throw new Error(`The template has no function ${nameOrArn}.`);
    return found;
  }
}
