import { escapeHtml } from '../dom/dom.ts';
import type { OfficeContent } from './office-content.ts';

const ZIP_MARK = 'PK';
const COMPOUND_FILE_MARK = '\xd0\xcf';

/** A PDF or Office document as HTML, which then takes the same path as any page. Throws when it is unreadable. */
export async function officeToHtml(bytes: Uint8Array, format: 'pdf' | 'office'): Promise<string> {
  const { body, title = '', author, language } = await readContent(bytes, format);
  if (!/>[^<]*[^\s<]/.test(body)) throw new Error('The document has no text: it is empty, or a scan');
  const quoted = (value: string): string => `"${escapeHtml(value).replaceAll('"', '&quot;')}"`;
  return [
    `<!DOCTYPE html>\n<html${language ? ` lang=${quoted(language)}` : ''}><head>`,
    title.trim() && `<title>${escapeHtml(title)}</title>`,
    author && `<meta name="author" content=${quoted(author)}>`,
    `</head><body><main>\n${body}</main></body></html>`,
  ].join('');
}

async function readContent(bytes: Uint8Array, format: 'pdf' | 'office'): Promise<OfficeContent> {
  if (format === 'pdf') return (await import('./pdf.ts')).readPdf(bytes);
  const mark = String.fromCharCode(...bytes.subarray(0, 2));
  if (mark === ZIP_MARK) return (await import('./office-package.ts')).readOfficePackage(bytes);
  if (mark === COMPOUND_FILE_MARK) return readWord97(bytes);
  throw new Error('Not an Office or OpenDocument file');
}

async function readWord97(bytes: Uint8Array): Promise<OfficeContent> {
  const { default: WordExtractor } = await import('word-extractor');
  const document = await new WordExtractor().extract(Buffer.from(bytes)).catch((cause: unknown) => {
    throw new Error(
      'Not a readable Word document: it is damaged, encrypted or another binary Office format',
      { cause },
    );
  });
  const lines = `${document.getBody()}\n${document.getFootnotes()}`.split('\n').filter((line) => line.trim());
  return { body: lines.map((line) => `<p>${escapeHtml(line)}</p>\n`).join('') };
}
