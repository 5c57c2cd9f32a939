import {
  BatchDeleteTableCommand,
  type Column,
  CreatePartitionCommand,
  CreateTableCommand,
  GlueClient,
  paginateGetTables,
  UpdatePartitionCommand,
} from '@aws-sdk/client-glue';
import { clientOptions, ifNamed } from './clients.ts';
import { FOLDER_PARAMETER, FOLDERS, PARQUET_SERDE, type Resources, TEXT_FILES } from './resources.ts';

const TABLES_PER_DELETE = 100;

const ifExists = ifNamed(['AlreadyExistsException'], undefined);

/** A collection's table, as far as Glue cares. */
type Shape = { columns: { name: string; type: string }[] };

/**
 * Shows a published collection to Athena. Until then no table points at any of its files. Gives the names of those of
 * its tables that the stack lacks, or has with other types: their partitions would fail every query over all crawls.
 */
export async function registerPartitions(
  { bucket, database }: Resources,
  crawl: string,
  tables: Record<string, Shape>,
  stagedIn = '',
): Promise<string[]> {
  const client = new GlueClient(clientOptions());
  const leftOut = new Set(Object.keys(tables));
  for await (const { TableList = [] } of paginateGetTables({ client }, { DatabaseName: database })) {
    for (const { Name = '', Parameters, StorageDescriptor } of TableList) {
      // Users may keep views and tables of their own in the database.
      const folder = Parameters?.[FOLDER_PARAMETER];
      if (!folder || !hasSameTypes(tables[Name], StorageDescriptor?.Columns)) continue;
      leftOut.delete(Name);
      const Location = `s3://${bucket}/${FOLDERS.collections}${crawl}/${stagedIn}${folder}/`;
      const PartitionInput = { Values: [crawl], StorageDescriptor: { ...StorageDescriptor, Location } };
      const partition = { DatabaseName: database, TableName: Name, PartitionInput };
      const created = await client.send(new CreatePartitionCommand(partition)).catch(ifExists);
      if (!created)
        await client.send(new UpdatePartitionCommand({ ...partition, PartitionValueList: [crawl] }));
    }
  }
  client.destroy();
  return [...leftOut];
}

/** Athena reads Parquet columns by name, so either side may have more of them. */
function hasSameTypes(table: Shape | undefined, columns: Column[] = []): boolean {
  const types = new Map(columns.map(({ Name, Type }) => [Name, Type]));
  return table?.columns.every(({ name, type }) => (types.get(name) ?? type) === type) ?? false;
}

/** Makes a finished query's rows a table, and gives its full name. */
export async function registerResult(
  { bucket, resultDatabase }: Resources,
  query: string,
  columns: { name: string; type: string }[],
): Promise<string> {
  const Name = `q_${query.replaceAll('-', '_')}`;
  const names = sqlNames(columns.map(({ name }) => name));
  const mappings = columns.map(({ name }, index) => [`mapping.${names[index]}`, name]);
  const StorageDescriptor = {
    Location: `s3://${bucket}/${FOLDERS.results}${query}/rows/`,
    Columns: columns.map(({ type }, index) => ({
      Name: names[index],
      Type: type === 'json' ? 'string' : type,
    })),
    InputFormat: TEXT_FILES.inputFormat,
    OutputFormat: TEXT_FILES.outputFormat,
    SerdeInfo: {
      SerializationLibrary: 'org.openx.data.jsonserde.JsonSerDe',
      Parameters: { 'case.insensitive': 'false', ...Object.fromEntries(mappings) },
    },
  };
  const TableInput = {
    Name,
    TableType: 'EXTERNAL_TABLE',
    Parameters: { classification: 'json' },
    StorageDescriptor,
  };
  await new GlueClient(clientOptions())
    .send(new CreateTableCommand({ DatabaseName: resultDatabase, TableInput }))
    .catch(ifExists);
  return `${resultDatabase}.${Name}`;
}

/** A table of the Parquet files whose URLs are the lines of the file under `Location`. */
export async function createListedTable(
  DatabaseName: string,
  Name: string,
  columns: { name: string; type: string }[],
  Location: string,
): Promise<void> {
  const StorageDescriptor = {
    Location,
    Columns: columns.map(({ name, type }) => ({ Name: name, Type: type })),
    InputFormat: 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat',
    OutputFormat: TEXT_FILES.outputFormat,
    SerdeInfo: { SerializationLibrary: PARQUET_SERDE },
  };
  const TableInput = { Name, TableType: 'EXTERNAL_TABLE', StorageDescriptor };
  await new GlueClient(clientOptions())
    .send(new CreateTableCommand({ DatabaseName, TableInput }))
    .catch(ifExists);
}

export async function deleteTables(DatabaseName: string, prefix: string): Promise<void> {
  const client = new GlueClient(clientOptions());
  const names: string[] = [];
  for await (const { TableList = [] } of paginateGetTables({ client }, { DatabaseName })) {
    names.push(...TableList.map(({ Name = '' }) => Name).filter((name) => name.startsWith(prefix)));
  }
  while (names.length > 0) {
    await client.send(
      new BatchDeleteTableCommand({ DatabaseName, TablesToDelete: names.splice(0, TABLES_PER_DELETE) }),
    );
  }
}

/** Athena's column names are lower case, with no signs, and must still differ. */
function sqlNames(names: string[]): string[] {
  const taken = new Set<string>();
  for (const name of names) {
    let plain =
      name
        .toLowerCase()
        .replace(/[^\p{L}\p{N}]+/gu, '_')
        .slice(0, 60) || 'column';
    while (taken.has(plain)) plain += '_';
    taken.add(plain);
  }
  return [...taken];
}
