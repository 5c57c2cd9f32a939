/** The format of a call to the `render` function, and the function's side of it. */
import { packText, unpackText } from '../../storage/stored-json.ts';

export interface RenderCall {
  method: 'render' | 'script' | 'chain';
  request: string;
  /** A presigned URL for a reply that is too large. The function's role can write nothing but logs. */
  uploadUrl: string;
}

export type RenderReply = { result: string } | { uploaded: true };

/** Lambda takes 6 MB each way, and the rest of the call needs a little of that. */
export const MAX_PAYLOAD_LENGTH = 5_900_000;

export function encodePayload(value: unknown): string {
  return Buffer.from(packText(JSON.stringify(value))).toString('base64');
}

export function decodePayload<T>(payload: string): T {
  return JSON.parse(unpackText(Buffer.from(payload, 'base64')));
}

export async function replyWith(result: unknown, call: RenderCall): Promise<RenderReply> {
  const payload = encodePayload(result);
  if (payload.length <= MAX_PAYLOAD_LENGTH) return { result: payload };
  const response = await fetch(call.uploadUrl, { method: 'PUT', body: payload });
  if (!response.ok) throw new Error(`S3 answered ${response.status} to the upload of a large reply.`);
  return { uploaded: true };
}
