import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../../errors.ts';

const MAX_LINE_LENGTH = 16 << 20;

/** The lines of a user's file of any size: UTF-8, or what its byte order mark says. */
export async function* userLines(chunks: AsyncIterable<Uint8Array>, name: string): AsyncIterable<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const notText = (): InputError => new InputError(`${name} is not UTF-8 text; save it as UTF-8`);
  const decode = (chunk?: Uint8Array): string => {
    try {
      return decoder?.decode(chunk, { stream: chunk !== undefined }) ?? '';
    } catch {
      throw notText();
    }
  };
  let rest = '';
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8', { fatal: true });
    rest += decode(chunk);
    if (rest.includes('\0')) throw notText();
    const lines = rest.split(/\r\n|\r(?!$)|\n/);
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE_LENGTH) throw new InputError(`${name} has a line of over 16 MB`);
    yield* lines;
  }
  rest += decode();
  if (rest) yield rest.replace(/\r$/, '');
}
