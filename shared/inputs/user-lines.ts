import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { InputError } from '../errors.ts';

const MAX_LINE_LENGTH = 16 << 20;
const WORKBOOK_STARTS = ['504b0304', 'd0cf11e0'];
const OTHER_ENCODING =
  "Excel's plain CSV is in the system's own encoding: save the file as CSV UTF-8, or give fromCsv one such as { encoding: 'windows-1252' }";

/** The lines of a user's file of any size. A byte order mark overrides the encoding. */
export async function* userLines(
  chunks: AsyncIterable<Uint8Array>,
  name: string,
  encoding = 'UTF-8',
): AsyncIterable<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let [rest, count] = ['', 0];
  const decode = (chunk?: Uint8Array): string => {
    try {
      return decoder?.decode(chunk, { stream: chunk !== undefined }) ?? '';
    } catch {
      const lines = (rest + new TextDecoder(decoder?.encoding).decode(chunk)).split(/\r\n?|\n/);
      const at = Math.max(
        lines.findIndex((line) => line.includes('\ufffd')),
        0,
      );
      const word = /[^\s,;"]{0,20}\ufffd[^\s,;"]{0,20}/.exec(lines[at] ?? '')?.[0] ?? '';
      throw new InputError(
        `${name} is not ${encoding} text: line ${count + at + 1} has ${JSON.stringify(word)}. ${OTHER_ENCODING}`,
      );
    }
  };
  for await (const chunk of chunks) {
    if (!decoder && WORKBOOK_STARTS.includes(Buffer.from(chunk.subarray(0, 4)).toString('hex')))
      throw new InputError(`${name} is a workbook or an archive; save it as CSV UTF-8`);
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? encoding, { fatal: true });
    rest += decode(chunk);
    if (rest.includes('\0')) throw new InputError(`${name} is not ${encoding} text; save it as UTF-8`);
    const lines = rest.split(/\r\n|\r(?!$)|\n/);
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE_LENGTH) throw new InputError(`${name} has a line of over 16 MB`);
    count += lines.length;
    yield* lines;
  }
  rest += decode();
  if (rest) yield rest.replace(/\r$/, '');
}
