/** The reference pages, from the schemas that the product itself uses. */
import type { Command } from 'commander';
import { z } from 'zod';
import { createProgram } from '../../cli/program.ts';
import { optionsSchema } from '../../infra/options.ts';
import { OUTCOMES } from '../../shared/schema/outcomes.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { TABLES } from '../../shared/schema/tables.ts';
import { secretsSchema } from '../../shared/web/http/secrets.ts';

type Property = z.core.JSONSchema.JSONSchema & { unit?: string };

const NOTE = '<!-- Written by `npm run reference`. Change the schemas, not this page. -->';

/** By path from the project's root. */
export async function referencePages(): Promise<Record<string, string>> {
  const page = (...parts: string[]): string => `${[NOTE, ...parts].join('\n\n')}\n`;
  return {
    'docs/reference/commands.md': page(
      '# Commands',
      ...(await createProgram()).commands.flatMap(commandSection),
    ),
    'docs/reference/settings.md': page(
      '# Settings',
      'Each is a key of a [job file](../job-files.md), an option of the library and, in kebab case, a flag.',
      settingsTable(settingsSchema),
      '## Secrets',
      settingsTable(secretsSchema),
      '## The stack',
      'CDK context (`-c name=value`), or properties of the construct.',
      settingsTable(optionsSchema),
    ),
    'docs/reference/tables.md': page(
      '# Tables',
      'The same in `sitefold sql` and in Athena, which adds the partition column `crawl`.',
      ...Object.entries(TABLES).flatMap(([name, { description, folder, columns }]) => [
        `## ${name}`,
        `${description}. In \`${folder}/\`.`,
        table(
          ['Column', 'Type', 'Meaning'],
          columns.map((column) => [code(column.name), code(column.type), column.description]),
        ),
      ]),
      '## Outcomes',
      table(
        ['`fetches.outcome`', 'Meaning'],
        Object.entries(OUTCOMES).map(([outcome, meaning]) => [code(outcome), meaning]),
      ),
    ),
  };
}

function commandSection(command: Command): string[] {
  command.configureOutput({ getOutHelpWidth: () => 120 });
  return [`## ${command.name()}`, `\`\`\`text\n${command.helpInformation()}\`\`\``];
}

function settingsTable(schema: z.ZodObject): string {
  return table(
    ['Key', 'Values', 'Default', 'Meaning'],
    settingRows(z.toJSONSchema(schema, { io: 'input' }), ''),
  );
}

function settingRows(parent: Property, prefix: string): string[][] {
  return Object.entries((parent.properties ?? {}) as Record<string, Property>).flatMap(([key, property]) => {
    if (property.readOnly) return [];
    const item = (property.items ?? property) as Property;
    const values = item.enum?.map(code).join(', ') ?? property.unit ?? String(item.type ?? 'text or list');
    const fallback =
      property.default === undefined ? '' : code(JSON.stringify(property.default).replaceAll('"', ''));
    const row = [
      code(prefix + key),
      property.items ? `list of ${values}` : values,
      fallback,
      property.description ?? '',
    ];
    return [row, ...settingRows(item, `${prefix}${key}${property.items ? '[]' : ''}.`)];
  });
}

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

function code(text: unknown): string {
  return `\`${text}\``;
}
