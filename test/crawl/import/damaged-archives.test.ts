import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findArchives } from '../../../shared/hosts/local/local-archives.ts';
import { encodeRecord } from '../../../shared/web/warc/warc.ts';
import { sitefold } from '../../support/cli.ts';
import { page, query } from '../../support/crawls.ts';
import { tempFolder } from '../../support/folders.ts';

function response(name) {
  const block = Buffer.from(`HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n${page(name)}`);
  return encodeRecord({ type: 'response', url: `http://site.test/${name}`, date: 0, fields: {}, block });
}

test('build keeps the whole records of a cut archive, and says where it is cut', async () => {
  const [archives, out] = [tempFolder(), tempFolder()];
  const whole = response('a');
  writeFileSync(join(archives, '1.warc.gz'), Buffer.concat([whole, response('b').subarray(0, -20)]));
  writeFileSync(join(archives, '2.warc.gz'), '');
  writeFileSync(join(archives, '3.warc.gz'), response('c'));
  const damage = [
    `1.warc.gz is cut short after record 1, in the gzip member at byte ${whole.length}, in the record of http://site.test/b`,
    '2.warc.gz is cut short before its first whole record',
  ];

  const { code, stdout } = await sitefold(['build', archives, '--out', out, '--render=never', '--workers=1']);

  expect(code).toBe(0);
  for (const line of damage) expect(stdout).toContain(`Damage      ${line}\n`);
  expect(JSON.parse(readFileSync(join(out, 'manifest.json'), 'utf8')).damagedArchives).toEqual(damage);
  expect(await query(out, 'SELECT title FROM documents ORDER BY 1')).toEqual([
    { title: 'Page a' },
    { title: 'Page c' },
  ]);
  await expect(findArchives([join(archives, '2.warc.gz')])).rejects.toThrow('it is empty');
});
