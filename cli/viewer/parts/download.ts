const CHUNK_LENGTH = 1 << 16;

/** Every line, as it comes. A fault before the first chunk rejects; a later one breaks the download. */
export async function csvResponse(lines: AsyncIterable<string>, name: string): Promise<Response> {
  const chunks = chunksOf(lines);
  let next = await chunks.next();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      if (next.done) return controller.close();
      controller.enqueue(Buffer.from(next.value));
      next = await chunks.next();
    },
    cancel: async () => void (await chunks.return()),
  });
  const headers = {
    'content-type': 'text/csv; charset=utf-8',
    'content-disposition': `attachment; filename="${name}"`,
  };
  return new Response(body, { headers });
}

async function* chunksOf(lines: AsyncIterable<string>): AsyncGenerator<string, void> {
  // Without the mark, Excel reads a CSV file in the system's legacy encoding.
  let chunk = '\uFEFF';
  for await (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}
