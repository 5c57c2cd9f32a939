import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  type Message,
  ReceiveMessageCommand,
  SendMessageCommand,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import type { HostedFunction } from './functions.ts';
import type { Json } from './template.ts';

export type MessageFault = 'lose' | 'double' | 'delay';

export interface Surroundings {
  sqs: SQSClient;
  /** Runs the action once the harness has put the clock that far forward. */
  after(ms: number, action: () => Promise<unknown>): void;
  messageFault(body: Json): MessageFault | undefined;
  onFailure(consumer: HostedFunction): void;
  /** By receipt handle: the visibility timeouts that functions have set, in milliseconds. */
  visibilities: Map<string, number>;
  /** A message's body as the function is to get it. */
  completed(body: string): string;
}

const LATE_MS = 120_000;

/** Does what Lambda's poller does for one event source mapping. */
export class EventSource {
  /** Receives and deletes, which are billed. */
  requests = 0;
  readonly consumer: HostedFunction;
  readonly #mapping: Json;
  readonly #queue: { url: string; visibilityMs: number };
  readonly #around: Surroundings;

  constructor(
    mapping: Json,
    queue: { url: string; visibilityMs: number },
    consumer: HostedFunction,
    around: Surroundings,
  ) {
    this.consumer = consumer;
    this.#mapping = mapping;
    this.#queue = queue;
    this.#around = around;
  }

  /** Takes a batch if there is one and room for it. `handled` settles when the function has dealt with it. */
  async poll(): Promise<{ handled: Promise<void> } | undefined> {
    if (this.consumer.running >= this.#mapping.ScalingConfig.MaximumConcurrency) return undefined;
    const { Messages = [] } = await this.#around.sqs.send(
      new ReceiveMessageCommand({ QueueUrl: this.#queue.url, MaxNumberOfMessages: this.#mapping.BatchSize }),
    );
    if (Messages.length === 0) return undefined;
    this.requests += 2;
    const batch: Message[] = [];
    for (const message of Messages) if (await this.#survives(message)) batch.push(message);
    return { handled: batch.length > 0 ? this.#deliver(batch) : Promise.resolve() };
  }

  async #survives(message: Message): Promise<boolean> {
    const { sqs, after, messageFault } = this.#around;
    const fault = messageFault(JSON.parse(message.Body ?? ''));
    const again = (): Promise<unknown> =>
      sqs.send(new SendMessageCommand({ QueueUrl: this.#queue.url, MessageBody: message.Body }));
    if (fault === 'double') await again();
    if (fault === 'delay') after(LATE_MS, again);
    if (fault !== 'lose' && fault !== 'delay') return true;
    await this.#delete(message);
    return false;
  }

  async #deliver(batch: Message[]): Promise<void> {
    const Records = batch.map(({ MessageId, ReceiptHandle, Body = '' }) => ({
      messageId: MessageId,
      receiptHandle: ReceiptHandle,
      body: this.#around.completed(Body),
      eventSource: 'aws:sqs',
    }));
    const outcome: Json = await this.consumer.invoke({ Records });
    const reported = this.#mapping.FunctionResponseTypes?.includes('ReportBatchItemFailures');
    const failures: Json[] = (reported && outcome.result?.batchItemFailures) || [];
    for (const message of batch) {
      if (outcome.error || failures.some(({ itemIdentifier }) => itemIdentifier === message.MessageId)) {
        this.#around.onFailure(this.consumer);
        const input = {
          QueueUrl: this.#queue.url,
          ReceiptHandle: message.ReceiptHandle,
          VisibilityTimeout: 0,
        };
        const hiddenMs =
          this.#around.visibilities.get(message.ReceiptHandle ?? '') ?? this.#queue.visibilityMs;
        this.#around.after(hiddenMs, () => this.#around.sqs.send(new ChangeMessageVisibilityCommand(input)));
      } else {
        await this.#delete(message);
      }
    }
  }

  #delete({ ReceiptHandle }: Message): Promise<unknown> {
    return this.#around.sqs.send(new DeleteMessageCommand({ QueueUrl: this.#queue.url, ReceiptHandle }));
  }
}
