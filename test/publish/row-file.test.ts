import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { columnsOf } from '../../shared/publish/engine/relation.ts';
import { ScratchDatabase } from '../../shared/publish/engine/scratch-database.ts';
import { RowFile } from '../../shared/publish/jobs/row-file.ts';

test('texts of any length reach DuckDB unchanged and in order, though their lines look like rows', async () => {
  await using database = new ScratchDatabase();
  const pieces = ['\n', '\r', '\r\n', '\t', 'a\tb\n', '"', '\\', '\x02', '\0', '語'];
  const mixed = pieces.flatMap((one) => pieces.map((other) => one + other));
  const texts = [...mixed.map((text, at) => text.repeat((at % 7) ** 6)), 'a\tb\n'.repeat(900_000), ...mixed];
  const file = new RowFile(database.newPath(), columnsOf({ doc_id: 'string', text: 'string' }));
  for (const [at, text] of texts.entries()) file.addText(String(at), at % 3 ? Buffer.from(text) : text);
  expect(
    await database.rows({ select: `SELECT doc_id, md5(text) AS digest ${file.close().select}` }),
  ).toEqual(texts.map((text, at) => ({ doc_id: String(at), digest: hash('md5', text) })));
});
