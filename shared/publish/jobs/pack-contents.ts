import pMap from 'p-map';
import { compareText } from '../../schema/keys.ts';
import { type DecodedContent, decodeBlock, decodeContent, type PackedDocument } from '../../schema/pack.ts';
import type { Locator, ObjectStore } from '../../storage/interfaces.ts';

/** A gap that is cheaper to read than to make another request for. */
const MAX_GAP = 4096;
const READS_AT_ONCE = 32;

/** Fetches documents' contents, and gives the function that decodes one of them. */
export async function loadContents(
  store: ObjectStore,
  documents: PackedDocument[],
): Promise<(document: PackedDocument) => DecodedContent> {
  const locators = documents.flatMap(({ content, texts }) => (texts ? [content, texts] : [content]));
  const stored = new Map<Locator | undefined, Buffer>();
  const load = async ({ members, key, ...range }: Stretch): Promise<void> => {
    const bytes = await store.get(key, range);
    for (const [offset, sharers] of Map.groupBy(members, ({ offset }) => offset)) {
      const piece = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).subarray(offset - range.offset);
      let lines: Buffer[] | undefined;
      for (const member of sharers) {
        const own = piece.subarray(0, member.length);
        if (member.line !== undefined) lines ??= decodeBlock(own);
        // A copy, since the block has other shards' pages too.
        stored.set(member, lines ? Buffer.from(lines[member.line as number] as Buffer) : own);
      }
    }
  };
  await pMap(stretchesOf(locators), load, { concurrency: READS_AT_ONCE });
  return ({ content, texts }) => decodeContent(stored.get(content) as Buffer, stored.get(texts));
}

type Stretch = Locator & { members: (Locator & { line?: number })[] };

function stretchesOf(locators: Locator[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const member of locators.toSorted((a, b) => compareText(a.key, b.key) || a.offset - b.offset)) {
    const { key, offset, length } = member;
    const last = stretches.at(-1);
    if (last?.key === key && offset <= last.offset + last.length + MAX_GAP) {
      last.length = offset + length - last.offset;
      last.members.push(member);
    } else stretches.push({ key, offset, length, members: [member] });
  }
  return stretches;
}
