import {
  CreatePartitionCommand,
  CreateTableCommand,
  GlueClient,
  paginateGetTables,
} from '@aws-sdk/client-glue';
import { clientOptions, ifNamed } from './clients.ts';
import { FOLDER_PARAMETER, FOLDERS, type Resources, TEXT_FILES } from './resources.ts';

const ifExists = ifNamed(['AlreadyExistsException'], undefined);

/** Shows a published collection to Athena. Until then no table points at any of its files. */
export async function registerCollection({ bucket, database }: Resources, crawl: string): Promise<void> {
  const client = new GlueClient(clientOptions(30_000));
  for await (const { TableList = [] } of paginateGetTables({ client }, { DatabaseName: database })) {
    for (const { Name, Parameters, StorageDescriptor } of TableList) {
      // Users may keep views and tables of their own in the database.
      const folder = Parameters?.[FOLDER_PARAMETER];
      if (!folder) continue;
      const Location = `s3://${bucket}/${FOLDERS.collections}${crawl}/${folder}/`;
      const PartitionInput = { Values: [crawl], StorageDescriptor: { ...StorageDescriptor, Location } };
      await client
        .send(new CreatePartitionCommand({ DatabaseName: database, TableName: Name, PartitionInput }))
        .catch(ifExists);
    }
  }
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
  await new GlueClient(clientOptions(30_000))
    .send(new CreateTableCommand({ DatabaseName: resultDatabase, TableInput }))
    .catch(ifExists);
  return `${resultDatabase}.${Name}`;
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
