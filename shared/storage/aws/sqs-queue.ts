import { SendMessageBatchCommand, type SQSClient } from '@aws-sdk/client-sqs';
import pMap from 'p-map';
import type { Message } from '../interfaces.ts';

const MESSAGES_PER_BATCH = 10;
const MAX_DELAY_SECONDS = 900;

/** A `Queue` with one standard SQS queue for each kind of message. */
export class SqsQueue<M extends { kind: string } = Message> {
  readonly #client: SQSClient;
  readonly #urls: Record<M['kind'], string>;

  constructor(client: SQSClient, urls: Record<M['kind'], string>) {
    this.#client = client;
    this.#urls = urls;
  }

  async send(messages: readonly M[], delayMs = 0): Promise<void> {
    const delay = Math.min(Math.max(Math.ceil(delayMs / 1000), 0), MAX_DELAY_SECONDS);
    const batches: [url: string, messages: M[]][] = [];
    for (const [url, group] of Map.groupBy(messages, ({ kind }) => this.#urls[kind as M['kind']])) {
      while (group.length > 0) batches.push([url, group.splice(0, MESSAGES_PER_BATCH)]);
    }
    await pMap(batches, ([url, batch]) => this.#sendBatch(url, batch, delay), { concurrency: 8 });
  }

  async #sendBatch(url: string, messages: M[], delaySeconds: number): Promise<void> {
    const Entries = messages.map((message, index) => ({
      Id: String(index),
      MessageBody: JSON.stringify(message),
      DelaySeconds: delaySeconds,
    }));
    const { Failed: [failure] = [] } = await this.#client.send(
      new SendMessageBatchCommand({ QueueUrl: url, Entries }),
    );
    if (failure) throw new Error(`SQS refused a message: ${failure.Message ?? failure.Code}`);
  }
}
