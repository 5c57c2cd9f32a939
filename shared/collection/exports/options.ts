/** What the command line needs to know without loading the exports themselves. */

export const EXPORT_FORMATS = [
  'jsonl',
  'chunks',
  'trecweb',
  'wet',
  'cdxj',
  'markdown',
  'csv',
  'euc-jp',
] as const;
export const TEXT_CHOICES = ['main', 'all', 'markdown', 'tokens', 'html'] as const;
export const CHUNK_CHARS = { usual: 2000, least: 50 };

export type ExportFormat = (typeof EXPORT_FORMATS)[number];
export type TextChoice = (typeof TEXT_CHOICES)[number];

/** The format that a file's name promises. */
export function formatOfPath(path = ''): ExportFormat {
  const extension = /\.(csv|cdxj|wet|trecweb)(\.gz)?$/.exec(path.toLowerCase())?.[1];
  return (extension as ExportFormat | undefined) ?? 'jsonl';
}

export interface ExportOptions {
  format: ExportFormat;
  where?: string;
  text?: TextChoice;
  anchors?: boolean;
  chunkChars?: number;
}
