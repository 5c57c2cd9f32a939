/** A Trino server on loopback in Athena's place, over the files of a work store on this machine. */
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { noRows } from '../../shared/publish/engine/relation.ts';
import type { Unload, UnloadState, Warehouse } from '../../shared/publish/engine/warehouse.ts';
import { DUCKDB_TYPES } from '../../shared/schema/tables.ts';

const START_SECONDS = 600;

export class TrinoWarehouse implements Warehouse {
  statements = 0;
  readonly #server: ChildProcess;
  readonly #origin: string;
  readonly #work: string;

  private constructor(server: ChildProcess, origin: string, work: string) {
    this.#server = server;
    this.#origin = origin;
    this.#work = work;
  }

  /** `environment` is a conda environment with trino-server. Its settings and data go in `folder`. */
  static async start(environment: string, folder: string, work: string): Promise<TrinoWarehouse> {
    const port = await freePort();
    const home = join(environment, 'opt/trino-server');
    const origin = `http://127.0.0.1:${port}`;
    const files = {
      'etc/config.properties': `coordinator=true\nhttp-server.http.port=${port}\ndiscovery.uri=${origin}\nnode.environment=test
        node.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\nplugin.dir=${folder}/plugin\nweb-ui.enabled=false`,
      'etc/catalog/hive.properties': `connector.name=hive\nhive.metastore=file\nhive.metastore.catalog.dir=file://${folder}/metastore
        hive.non-managed-table-writes-enabled=true\nhive.compression-codec=SNAPPY`,
    };
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text.replace(/^ +/gm, ''));
    }
    // Loading all fifty plugins would take most of the time.
    mkdirSync(join(folder, 'plugin'));
    symlinkSync(join(home, 'plugin/hive'), join(folder, 'plugin/hive'));
    const flags = [
      '-Xmx4G',
      '-XX:TieredStopAtLevel=1',
      '-XX:+UseG1GC',
      '-Djdk.attach.allowAttachSelf=true',
      '-Dconfig=etc/config.properties',
    ];
    const log = openSync(join(folder, 'server.log'), 'w');
    const server = spawn(
      join(environment, 'bin/java'),
      [...flags, '-cp', `${home}/lib/*`, 'io.trino.server.TrinoServer'],
      {
        cwd: folder,
        stdio: ['ignore', log, log],
      },
    );
    const trino = new TrinoWarehouse(server, origin, work);
    for (let second = 0; second < START_SECONDS && server.exitCode === null; second++) {
      await setTimeout(1000);
      if (
        await trino.#run('CREATE SCHEMA hive.publishing').then(
          () => true,
          () => false,
        )
      )
        return trino;
    }
    server.kill('SIGKILL');
    throw new Error(`Trino did not start:\n${readFileSync(join(folder, 'server.log'), 'utf8').slice(-3000)}`);
  }

  /** UNLOAD is Athena's own, so the same SELECT makes a table here. It has ended when this resolves. */
  async start({ select, inputs, prefix, isPartitioned }: Unload): Promise<string> {
    const id = `t${++this.statements}`;
    const definitions: string[] = [];
    for (const [name, { files, columns }] of Object.entries(inputs)) {
      if (files.length === 0) {
        definitions.push(`${name} AS (${noRows(columns)})`);
        continue;
      }
      const folder = join(this.#work, prefix, 'inputs', name);
      mkdirSync(folder, { recursive: true });
      for (const [at, { key }] of files.entries()) linkSync(join(this.#work, key), join(folder, String(at)));
      const types = columns.map(({ name, type }) => `"${name}" ${DUCKDB_TYPES[type]}`);
      await this.#run(
        `CREATE TABLE ${id}_${name} (${types}) WITH (format = 'PARQUET', external_location = 'file://${folder}')`,
      );
      definitions.push(`${name} AS (SELECT * FROM ${id}_${name})`);
    }
    const place = `external_location = 'file://${join(this.#work, prefix, 'rows')}'`;
    const partitions = isPartitioned ? ", partitioned_by = ARRAY['part']" : '';
    await this.#run(
      `CREATE TABLE ${id} WITH (format = 'PARQUET', ${place}${partitions}) AS WITH ${definitions} ${select}`,
    ).catch((error: Error) => {
      // No rows leave no folder, and Trino then refuses the table.
      if (!error.message.includes('External table location does not exist')) throw error;
    });
    return id;
  }

  async wait(_id: string, prefix: string): Promise<UnloadState> {
    const folder = join(this.#work, prefix, 'rows');
    mkdirSync(folder, { recursive: true });
    const files = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => ({ key: relative(this.#work, path), size: statSync(path).size }));
    return { state: 'done', files, scannedBytes: 0 };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#server.kill('SIGKILL')) await once(this.#server, 'exit');
  }

  async #run(sql: string): Promise<void> {
    const headers = { 'x-trino-user': 'sitefold', 'x-trino-catalog': 'hive', 'x-trino-schema': 'publishing' };
    let response = await fetch(`${this.#origin}/v1/statement`, { method: 'POST', headers, body: sql });
    for (;;) {
      const { nextUri, error } = (await response.json()) as { nextUri?: string; error?: { message: string } };
      if (error) throw new Error(`Trino: ${error.message}\n${sql}`);
      if (!nextUri) return;
      response = await fetch(nextUri, { headers });
    }
  }
}

async function freePort(): Promise<number> {
  await using server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
