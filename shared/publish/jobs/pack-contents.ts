import pMap from 'p-map';
import { compareText } from '../../schema/keys.ts';
import { type ContentLines, decodeContent, parseContent, type StoredContent } from '../../schema/pack.ts';
import type { Locator, ObjectStore } from '../../storage/interfaces.ts';

/** A gap that is cheaper to read than to make another request for. */
const MAX_GAP = 4096;
const READS_AT_ONCE = 32;
const KEPT_BYTES = 32 << 20;

export interface Contents {
  /** While there is room, it saves a later `parsed` from decompressing the document again. */
  lines(at: Locator): ContentLines;
  parsed(at: Locator): StoredContent;
}

/** Fetches documents' contents with one read for each stretch of a pack, and decodes them one at a time. */
export async function loadContents(store: ObjectStore, wanted: Locator[]): Promise<Contents> {
  const stretches: (Locator & { members: Locator[] })[] = [];
  for (const member of wanted.toSorted((a, b) => compareText(a.key, b.key) || a.offset - b.offset)) {
    const last = stretches.at(-1);
    if (last?.key === member.key && member.offset <= last.offset + last.length + MAX_GAP) {
      last.length = member.offset + member.length - last.offset;
      last.members.push(member);
    } else stretches.push({ ...member, members: [member] });
  }
  const contents = new Map<string, Uint8Array>();
  const load = async (stretch: (typeof stretches)[number]): Promise<void> => {
    const bytes = await store.get(stretch.key, { offset: stretch.offset, length: stretch.length });
    for (const member of stretch.members) {
      const start = member.offset - stretch.offset;
      contents.set(nameOf(member), bytes.subarray(start, start + member.length));
    }
  };
  await pMap(stretches, load, { concurrency: READS_AT_ONCE });
  return decoderOf(contents);
}

function decoderOf(contents: Map<string, Uint8Array>): Contents {
  const decode = (at: Locator): ContentLines => decodeContent(contents.get(nameOf(at)) as Uint8Array);
  const kept = new Map<string, Buffer>();
  let room = KEPT_BYTES;
  return {
    lines(at: Locator): ContentLines {
      const lines = decode(at);
      if (lines.restJson.length > room) return lines;
      room -= lines.restJson.length;
      // A copy, since a slice would hold on to the markup.
      kept.set(nameOf(at), Buffer.from(lines.restJson));
      return lines;
    },
    parsed: (at) => parseContent(kept.get(nameOf(at)) ?? decode(at).restJson),
  };
}

function nameOf({ key, offset }: Locator): string {
  return `${offset} ${key}`;
}
