import { extensionOf, mediaTypeOf } from '../../page/dom/formats.ts';
import { absoluteForm, formatOfPage, type Page } from '../values/documents.ts';

const EXTENSIONS: Record<string, string> = {
  html: 'html',
  xml: 'xml',
  json: 'json',
  pdf: 'pdf',
  text: 'txt',
};

export function extensionFor(page: Page): string {
  const image = /^image\/([a-z]+)/.exec(mediaTypeOf(page.contentType))?.[1];
  return image ?? EXTENSIONS[formatOfPage(page)] ?? extensionOf(absoluteForm(page.uri)) ?? 'bin';
}

/** A name that stays inside its folder and is no hidden file, whatever a page put into it. */
export function safeName(name: string): string {
  const parts = name.split('/').filter((part) => !/^\.*$/.test(part));
  const safe = parts.slice(0, 10).map((part) => {
    const plain = part.toWellFormed().replace(/^\.|[\p{Cc}\\:*?"<>|]/gu, '_');
    return Buffer.byteLength(plain) > 200
      ? `${plain.slice(0, 40)}~${plain.slice(-20)}`.toWellFormed()
      : plain;
  });
  return safe.join('/') || '_';
}

export function withExtension(name: string, page: Page, ordinal: number): string {
  const [, stem = name, given] = /^(.*)\.([a-z][a-z\d]{1,4})$/is.exec(name) ?? [];
  return `${stem}${ordinal > 0 ? `-${ordinal}` : ''}.${given ?? extensionFor(page)}`;
}
