import { globSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { labelToName, legacyHookDecode } from '@exodus/bytes/encoding.js';
import { decodePage } from '../../shared/page/dom/decode.ts';
import type { Case } from './cases.ts';

/** No top-level domain to take a hint from. */
const PAGE_URL = 'http://localhost/';
const LABELS: Record<string, string> = {
  CP932: 'shift_jis',
  CP949: 'euc-kr',
  MacCyrillic: 'x-mac-cyrillic',
  MacRoman: 'macintosh',
  'utf-8-sig': 'utf-8',
};

export function* declaredEncodings(folder: string): Generator<Case> {
  for (const path of globSync(join(folder, '*.dat')).sort()) {
    const tests = readFileSync(path, 'latin1').matchAll(/#data\n(.*?)\n#encoding\n(.*?)$/gms);
    for (const [index, [, page = '', label = '']] of [...tests].entries()) {
      const { charset } = decodePage(Buffer.from(page, 'latin1'), 'text/html', PAGE_URL);
      yield {
        name: `${basename(path)} ${index + 1} ${JSON.stringify(page.slice(0, 200))}`,
        expected: labelToName(label) ?? label,
        actual: charset,
      };
    }
  }
}

export function* detectedEncodings(folder: string): Generator<Case> {
  for (const path of globSync(join(folder, '*/*')).sort()) {
    const name = basename(dirname(path));
    const label = LABELS[name] ?? name.replace(/(?<=\d)-[a-z]{3,}$/, '');
    yield undeclared(relative(folder, path), readFileSync(path), label);
  }
}

export function* undeclaredJapanese(folder: string): Generator<Case> {
  for (const path of globSync(join(folder, 'ja/*.html')).sort()) {
    yield undeclared(basename(path), readFileSync(path), 'euc-jp');
  }
}

/** A file with its declarations spoiled agrees when it gives the same text as its label would. */
function undeclared(name: string, original: Buffer, label: string): Case {
  const bytes = Buffer.from(
    original.toString('latin1').replace(/(charset|encoding)(?=\s*=)/gi, 'removed'),
    'latin1',
  );
  const { text, charset } = decodePage(bytes, 'text/html', PAGE_URL);
  const expected = labelToName(label);
  if (!expected || expected === 'replacement') {
    return { name, expected: label, actual: charset, reason: 'in an encoding that browsers do not read' };
  }

  return {
    name,
    expected,
    actual: text === legacyHookDecode(bytes, expected) ? expected : charset,
    reason: expected === 'macintosh' ? 'in Mac Roman, which is read only when declared' : undefined,
  };
}
