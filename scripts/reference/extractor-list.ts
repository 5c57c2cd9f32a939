import { readdirSync } from 'node:fs';

const FOLDER = 'shared/page/extractors';

/** The module that imports each `NAME-table.ts`. A bundle cannot list the folder when it runs. */
export function extractorList(): Record<string, string> {
  const files = readdirSync(FOLDER)
    .filter((file) => file.endsWith('-table.ts'))
    .sort();
  const nameOf = (file: string): string =>
    file.slice(0, -'.ts'.length).replace(/[-_](\w)/g, (_, letter: string) => letter.toUpperCase());
  const lines = [
    '// `npm run reference` writes this file, from the files beside it whose names end in -table.ts.',
    ...files.map((file) => `import ${nameOf(file)} from './${file}';`),
    '',
    '// biome-ignore format: generated',
    `export const BUILT_IN = [${files.map(nameOf).join(', ')}] as const;`,
    '',
  ];
  return { [`${FOLDER}/built-in.ts`]: lines.join('\n') };
}
