import pMap from 'p-map';
import { compareText } from '../../schema/keys.ts';
import {
  decodeBlock,
  decodeFrame,
  decodeTexts,
  type PackedDocument,
  parseAnalysis,
  type StoredContent,
} from '../../schema/pack.ts';
import type { Locator, ObjectStore } from '../../storage/interfaces.ts';
import type { Spool, Spooled } from './spool.ts';

/** A gap that is cheaper to read than to make another request for. */
const MAX_GAP = 4096;
const READS_AT_ONCE = 32;

export interface DecodedContent {
  html: string | Buffer;
  tokens: string | Buffer;
  /** Reads the rest from the spool, anew at each call. */
  analysis(): StoredContent;
  analysisBytes: number;
}

/** Fetches documents' contents, and gives the function that decodes one of them. */
export async function loadContents(
  store: ObjectStore,
  documents: PackedDocument[],
  spool: Spool,
): Promise<(document: PackedDocument) => DecodedContent> {
  const locators = documents.flatMap(({ content, texts }) => (texts ? [content, texts] : [content]));
  const stored = new Map<Locator, Spooled>();
  const load = async ({ members, key, ...range }: Stretch): Promise<void> => {
    const bytes = await store.get(key, range);
    for (const [offset, sharers] of Map.groupBy(members, ({ offset }) => offset)) {
      const piece = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).subarray(offset - range.offset);
      let lines: Buffer[] | undefined;
      for (const member of sharers) {
        const own = piece.subarray(0, member.length);
        if (member.line !== undefined) lines ??= decodeBlock(own);
        stored.set(member, spool.add(lines ? (lines[member.line as number] as Buffer) : own));
      }
    }
  };
  await pMap(stretchesOf(locators), load, { concurrency: READS_AT_ONCE });
  return ({ content, texts }) => {
    const own = stored.get(content) as Spooled;
    if (!texts) {
      const [html, tokens, json] = decodeFrame(own.read());
      return { html, tokens, ...analysisIn(spool.add(json)) };
    }
    const [html, tokens, text] = decodeTexts((stored.get(texts) as Spooled).read());
    return { html, tokens, ...analysisIn(own, spool.add(text)) };
  };
}

function analysisIn(json: Spooled, text?: Spooled): Pick<DecodedContent, 'analysis' | 'analysisBytes'> {
  return {
    analysis: () => parseAnalysis(json.read(), text?.read()),
    analysisBytes: json.length + (text?.length ?? 0),
  };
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
