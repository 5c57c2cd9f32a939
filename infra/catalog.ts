import { ArnFormat, Stack, Token } from 'aws-cdk-lib';
import { CfnNamedQuery, CfnWorkGroup } from 'aws-cdk-lib/aws-athena';
import { CfnDatabase, CfnTable } from 'aws-cdk-lib/aws-glue';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import type { Table } from '../shared/schema/tables.ts';
import {
  FOLDER_PARAMETER,
  FOLDERS,
  PARQUET_SERDE,
  publishingNames,
  TEXT_FILES,
} from '../shared/storage/aws/resources.ts';
import { SAVED_QUERIES } from './saved-queries.ts';

const FORMATS: Record<Table['format'], CfnTable.StorageDescriptorProperty> = {
  parquet: {
    inputFormat: 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat',
    outputFormat: 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat',
    serdeInfo: { serializationLibrary: PARQUET_SERDE },
  },
  tsv: {
    ...TEXT_FILES,
    serdeInfo: {
      serializationLibrary: 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe',
      // A list has no nulls, and no field holds a tab. By default an anchor that reads \N would be null.
      parameters: { 'field.delim': '\t', 'serialization.null.format': '\t' },
    },
  },
};

/** The Glue databases and the Athena workgroups. */
export class Catalog extends Construct {
  readonly database: string;
  /** Holds a table for each finished query. */
  readonly resultDatabase: string;
  readonly workgroup: string;
  readonly tableNames: string[];
  readonly #bucket: IBucket;

  constructor(
    scope: Construct,
    id: string,
    bucket: IBucket,
    scanLimitGb: number,
    tables: Record<string, Table>,
  ) {
    super(scope, id);
    const { stackName } = Stack.of(this);
    if (Token.isUnresolved(stackName))
      throw new Error('Sitefold cannot stand in a nested stack, whose name is not known.');
    this.database = stackName.toLowerCase().replace(/\W/g, '_');
    this.resultDatabase = `${this.database}_results`;
    this.workgroup = stackName;
    this.tableNames = Object.keys(tables);
    this.#bucket = bucket;

    const database = this.#database('Collections', this.database, 'Published collections, by crawl');
    this.#database('Results', this.resultDatabase, 'The rows of finished queries');
    for (const [name, table] of Object.entries(tables))
      this.#table(name, table).addResourceDependency(database);

    const publishing = publishingNames(this);
    this.#database('Publishing', publishing.database, 'The inputs of running statements of publishing');
    // A statement of publishing scans what the crawl needs, and one that is cancelled is charged all the same.
    this.#workgroup('PublishingWorkgroup', publishing.workgroup);

    const workgroup = this.#workgroup('Workgroup', this.workgroup, scanLimitGb);
    for (const { name, description, sql } of SAVED_QUERIES) {
      const place = { database: this.database, workGroup: this.workgroup };
      new CfnNamedQuery(this, name, { name, description, queryString: sql, ...place }).addResourceDependency(
        workgroup,
      );
    }
  }

  grantPartitions(grantee: IFunction): void {
    this.#grantGlue(grantee, this.database, ['GetTables', 'CreatePartition', 'UpdatePartition']);
  }

  /** To register collections, and to run large statements over files that the grantee can read and write itself. */
  grantPublishing(grantee: IFunction): void {
    this.grantPartitions(grantee);
    const publishing = publishingNames(this);
    this.#grantGlue(grantee, publishing.database, ['GetTables', 'CreateTable', 'BatchDeleteTable']);
    this.#grantQueries(grantee, publishing, FOLDERS.work);
  }

  grantResultTables(grantee: IFunction): void {
    this.#grantGlue(grantee, this.resultDatabase, ['CreateTable']);
  }

  /** Athena acts with the caller's rights, so the caller also needs the collections and the results' folder. */
  grantSql(grantee: IFunction): void {
    this.#grantQueries(grantee, this);
  }

  /** `written` are the folders that statements write to, besides that of the results. */
  #grantQueries(
    grantee: IFunction,
    { database, workgroup }: { database: string; workgroup: string },
    ...written: string[]
  ): void {
    const actions = [
      'athena:StartQueryExecution',
      'athena:GetQueryExecution',
      'athena:GetQueryResults',
      'athena:StopQueryExecution',
    ];
    grantee.addToRolePolicy(
      new PolicyStatement({ actions, resources: [this.#arn('athena', 'workgroup', workgroup)] }),
    );
    grantee.addToRolePolicy(
      new PolicyStatement({
        actions: ['s3:GetBucketLocation', 's3:ListBucketMultipartUploads', 's3:ListMultipartUploadParts'],
        resources: [
          this.#bucket.bucketArn,
          ...[FOLDERS.athena, ...written].map((folder) => this.#bucket.arnForObjects(`${folder}*`)),
        ],
      }),
    );
    // Athena's documented policy has these, whichever database a query names.
    grantee.addToRolePolicy(
      new PolicyStatement({
        actions: ['glue:GetDatabase', 'glue:GetDatabases'],
        resources: [
          this.#arn('glue', 'catalog'),
          ...[database, 'default'].map((name) => this.#arn('glue', 'database', name)),
        ],
      }),
    );
    this.#grantGlue(grantee, database, ['GetTable', 'GetPartition', 'GetPartitions', 'BatchGetPartition']);
  }

  #database(id: string, name: string, description: string): CfnDatabase {
    return new CfnDatabase(this, id, {
      catalogId: Stack.of(this).account,
      databaseInput: { name, description },
    });
  }

  /** Athena reads only the partitions that `publish` has registered, never the table's own location. */
  #table(name: string, { folder, format, description, columns }: Table): CfnTable {
    return new CfnTable(this, name, {
      catalogId: Stack.of(this).account,
      databaseName: this.database,
      tableInput: {
        name,
        description,
        tableType: 'EXTERNAL_TABLE',
        parameters: { EXTERNAL: 'TRUE', [FOLDER_PARAMETER]: folder },
        partitionKeys: [{ name: 'crawl', type: 'string', comment: 'ID of the crawl' }],
        storageDescriptor: {
          ...FORMATS[format],
          location: this.#bucket.s3UrlForObject(FOLDERS.collections),
          columns: columns.map((column) => ({
            name: column.name,
            type: column.type,
            comment: column.description,
          })),
        },
      },
    });
  }

  #workgroup(id: string, name: string, scanLimitGb?: number): CfnWorkGroup {
    return new CfnWorkGroup(this, id, {
      name,
      recursiveDeleteOption: true,
      workGroupConfiguration: {
        bytesScannedCutoffPerQuery: scanLimitGb && Math.round(scanLimitGb * 1e9),
        enforceWorkGroupConfiguration: true,
        engineVersion: { selectedEngineVersion: 'Athena engine version 3' },
        resultConfiguration: {
          outputLocation: this.#bucket.s3UrlForObject(FOLDERS.athena),
          encryptionConfiguration: { encryptionOption: 'SSE_S3' },
        },
      },
    });
  }

  #grantGlue(grantee: IFunction, database: string, operations: string[]): void {
    const resources = [
      this.#arn('glue', 'catalog'),
      this.#arn('glue', 'database', database),
      this.#arn('glue', 'table', `${database}/*`),
    ];
    grantee.addToRolePolicy(
      new PolicyStatement({ actions: operations.map((name) => `glue:${name}`), resources }),
    );
  }

  #arn(service: string, resource: string, resourceName?: string): string {
    return Stack.of(this).formatArn({
      service,
      resource,
      resourceName,
      arnFormat: ArnFormat.SLASH_RESOURCE_NAME,
    });
  }
}
