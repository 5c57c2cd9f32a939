import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChunkDecoder } from '../../../shared/web/http/chunks.ts';
import { bytesOf, fuzzing, inPieces, soup, textOf } from '../wire.ts';

test('any body comes back from any chunks in any pieces, and is whole only with its last chunk', async () => {
  const chunks = fc.array(soup(['0', '5', '\r\n', '\n', ';']).filter(Boolean), {
    minLength: 1,
    maxLength: 4,
  });
  const endings = fc.constantFrom('\r\n', '\n', ';name=value\r\n', ' \r\n');
  const property = fc.property(
    chunks,
    endings,
    fc.integer({ min: 1, max: 99 }),
    fc.boolean(),
    (parts, end, size, isWhole) => {
      const framed = parts.map((part) => `${part.length.toString(16)}${end}${part}\r\n`).join('');
      let body = '';
      const decoder = new ChunkDecoder((data) => {
        body += textOf(data);
      });
      for (const piece of inPieces(bytesOf(isWhole ? `${framed}0${end}\r\n` : framed), size))
        decoder.push(piece);
      expect([decoder.finish(), body]).toEqual([isWhole, parts.join('')]);
    },
  );
  await fc.assert(property, fuzzing);
});
