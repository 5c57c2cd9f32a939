import {
  type AttributeValue,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  paginateQuery,
} from '@aws-sdk/client-dynamodb';
import type { RecordStore, StoredRecord } from '../interfaces.ts';
import { ifNamed } from './clients.ts';

type Item = Record<string, AttributeValue>;

/** Records in a table whose keys are `partition` and `id`. */
export class DynamoRecords implements RecordStore {
  readonly #client: DynamoDBClient;
  readonly #table: string;

  constructor(client: DynamoDBClient, table: string) {
    this.#client = client;
    this.#table = table;
  }

  async get<T>(partition: string, id: string): Promise<StoredRecord<T> | undefined> {
    const { Item } = await this.#client.send(
      new GetItemCommand({ TableName: this.#table, Key: keyOf(partition, id), ConsistentRead: true }),
    );
    return Item && parse(Item);
  }

  async list<T>(partition: string, prefix = ''): Promise<StoredRecord<T>[]> {
    const pages = paginateQuery(
      { client: this.#client },
      {
        TableName: this.#table,
        ConsistentRead: true,
        // A key may not be compared with an empty string.
        KeyConditionExpression: `#partition = :partition${prefix && ' AND begins_with(id, :prefix)'}`,
        ExpressionAttributeNames: { '#partition': 'partition' },
        ExpressionAttributeValues: {
          ':partition': { S: partition },
          ...(prefix && { ':prefix': { S: prefix } }),
        },
      },
    );
    return (await Array.fromAsync(pages)).flatMap(({ Items = [] }) => Items.map(parse<T>));
  }

  put<T>(partition: string, id: string, value: T, version: number): Promise<boolean> {
    const condition =
      version === 0
        ? { ConditionExpression: 'attribute_not_exists(id)' }
        : {
            ConditionExpression: 'version = :version',
            ExpressionAttributeValues: { ':version': { N: String(version) } },
          };
    const Item = {
      ...keyOf(partition, id),
      version: { N: String(version + 1) },
      value: { S: JSON.stringify(value) },
    };
    return this.#client
      .send(new PutItemCommand({ TableName: this.#table, Item, ...condition }))
      .then(() => true, ifNamed(['ConditionalCheckFailedException'], false));
  }

  async delete(partition: string, id: string): Promise<void> {
    await this.#client.send(new DeleteItemCommand({ TableName: this.#table, Key: keyOf(partition, id) }));
  }
}

function keyOf(partition: string, id: string): Item {
  return { partition: { S: partition }, id: { S: id } };
}

function parse<T>({ id, version, value }: Item): StoredRecord<T> {
  return { id: String(id?.S), version: Number(version?.N), value: JSON.parse(String(value?.S)) };
}
