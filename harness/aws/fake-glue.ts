import { type Call, errorReply, jsonReply, type Reply } from './calls.ts';
import type { Json, ResolvedTemplate } from './template.ts';

export interface GlueTable {
  database: string;
  definition: Json;
  partitions: Json[];
}

const TABLES_PER_PAGE = 10;

/** The template's tables, and what the functions add. */
export class FakeGlue {
  readonly tables: GlueTable[];

  constructor(template: ResolvedTemplate) {
    this.tables = template.resources('AWS::Glue::Table').map(({ properties }) => ({
      database: properties.DatabaseName,
      definition: properties.TableInput,
      partitions: [],
    }));
  }

  answer(call: Call): Reply {
    const { DatabaseName, TableName, TableInput, PartitionInput, NextToken = 0 } = call.input;
    const tables = this.tables.filter(({ database }) => database === DatabaseName);
    const table = tables.find(({ definition }) => definition.Name === (TableName ?? TableInput?.Name));
    const exists = errorReply(call, 400, 'AlreadyExistsException', 'It already exists.');
    if (call.operation === 'GetTables') {
      const end = Number(NextToken) + TABLES_PER_PAGE;
      const TableList = tables.slice(Number(NextToken), end).map(({ definition }) => definition);
      return jsonReply({ TableList, NextToken: end < tables.length ? String(end) : undefined });
    }
    if (call.operation === 'CreateTable') {
      if (table) return exists;
      this.tables.push({ database: DatabaseName, definition: TableInput, partitions: [] });
      return jsonReply({});
    }
    if (call.operation === 'BatchDeleteTable') {
      const doomed = tables.filter(({ definition }) => call.input.TablesToDelete.includes(definition.Name));
      for (const each of doomed) this.tables.splice(this.tables.indexOf(each), 1);
      return jsonReply({});
    }
    if (!['CreatePartition', 'UpdatePartition'].includes(call.operation) || !table)
      throw new Error(`Glue cannot ${call.operation} ${call.body}`);
    const others = table.partitions.filter(({ Values }) => Values.join() !== PartitionInput.Values.join());
    if (call.operation === 'CreatePartition' && others.length < table.partitions.length) return exists;
    table.partitions = [...others, PartitionInput];
    return jsonReply({});
  }
}
