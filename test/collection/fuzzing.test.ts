import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadContents } from '../../shared/publish/jobs/pack-contents.ts';
import { Spool } from '../../shared/publish/jobs/spool.ts';
import {
  decodeTexts,
  encodeContent,
  encodeTexts,
  PackWriter,
  readPackRows,
} from '../../shared/schema/pack.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { tempFolder } from '../support/folders.ts';
import { fuzzing, soup } from '../web/wire.ts';

const text = soup(['\n', '\r', '\t', '"', '\\', ' ', '\u2028', '\ud800', '😀', '語', 'a']);
const link = fc.record({
  url: fc.webUrl(),
  type: fc.constant('a,href'),
  nofollow: fc.boolean(),
  anchor: text,
});
const page = fc.record({
  html: text,
  tokens: fc.array(text, { maxLength: 2 }),
  links: fc.array(link, { maxLength: 2 }),
  metadata: fc.record({ title: text }),
  cooked: fc.record({ text }),
});

test('any choice of documents comes back from its packs as it was written', async () => {
  const store = new FileObjects(tempFolder());
  using spool = new Spool(join(tempFolder(), 'spool'));
  const packs = fc.array(fc.array(fc.tuple(page, fc.boolean()), { maxLength: 4 }), { maxLength: 2 });
  const property = fc.asyncProperty(packs, async (packs) => {
    const wanted = [];
    for (const [number, pages] of packs.entries()) {
      const writer = new PackWriter();
      for (const [sequence, [content]] of pages.entries())
        writer.addDocument({ url: `http://a.test/${9 - sequence}`, sequence }, encodeContent(content));
      const { documents } = await readPackRows(store, await writer.write(store, `${number}/`));
      expect(documents).toHaveLength(pages.length);
      for (const at of documents)
        if (pages[at.sequence][1]) wanted.push({ at, written: pages[at.sequence][0] });
    }
    const decode = await loadContents(store, wanted.map(({ at }) => at).reverse(), spool);
    for (const { at, written } of wanted) {
      const { html, tokens, analysis } = decode(at);
      const { metadata, links, cooked } = analysis();
      expect([String(html), String(tokens), cooked.text, metadata]).toEqual([
        written.html.toWellFormed(),
        written.tokens.join(' ').toWellFormed(),
        written.cooked.text.toWellFormed(),
        written.metadata,
      ]);
      expect(new Set(links.map((line) => /^(\S+)\ta,href\t[01]\t\P{Cc}*$/u.exec(line)?.[1]))).toEqual(
        new Set(written.links.map(({ url }) => url)),
      );
    }
  });
  await fc.assert(property, { ...fuzzing, numRuns: fuzzing.numRuns / 4 });
});

test('a damaged or cut content is an error, and never another text', async () => {
  const sound = encodeTexts(['<p>The tide rises, the tide falls.', 'The tide', 'The tide rises']);
  const property = fc.property(fc.nat(sound.length - 1), fc.nat(8), (at, bit) => {
    const bytes = Buffer.from(bit === 8 ? sound.subarray(0, at) : sound);
    if (bit < 8) bytes[at] ^= 1 << bit;
    let content = decodeTexts(sound);
    try {
      content = decodeTexts(bytes);
    } catch (error) {
      expect(error.message).toMatch(/is damaged/);
    }
    expect(content).toEqual(decodeTexts(sound));
  });
  await fc.assert(property, fuzzing);
});
