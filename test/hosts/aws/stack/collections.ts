import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { describe, expect, test } from 'vitest';
import { uploadCollection } from '../../../../cli/stack/upload.ts';
import { crawlStatus } from '../../../../shared/crawl/protocol/status.ts';
import { buildLocally } from '../../../../shared/hosts/local/local-crawl.ts';
import { S3Objects } from '../../../../shared/storage/aws/s3-objects.ts';
import { page, query } from '../../../support/crawls.ts';
import { tempFolder } from '../../../support/folders.ts';
import { aws, bucket, cli, collect, drop, keysUnder, RELEASED, stack } from './running-stack.ts';
import { rowsOf } from './small-web.ts';

function copyOfReleased() {
  const folder = join(tempFolder(), 'My Corpus');
  cpSync(RELEASED, folder, { recursive: true });
  return folder;
}

/** As another crawler writes it. */
function warcRecord(url, type, body) {
  const block = `HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\n\r\n${body}`;
  const fields = [
    'WARC-Type: response',
    `WARC-Target-URI: ${url}`,
    'WARC-Date: 2026-01-01T00:00:00Z',
    'Content-Type: application/http; msgtype=response',
    `Content-Length: ${block.length}`,
  ];
  return `WARC/1.0\r\n${fields.join('\r\n')}\r\n\r\n${block}\r\n\r\n`;
}

describe('a local collection', () => {
  test('is pushed once its files are sound, and is then a partition in Athena that can be pulled', async () => {
    const folder = copyOfReleased();
    const report = readFileSync(join(folder, 'report.html'));
    writeFileSync(join(folder, 'report.html'), 'damaged');
    await expect(uploadCollection(stack.platform, folder, () => {})).rejects.toThrow(
      'report.html is missing, or is not',
    );
    expect((await keysUnder('collections/my-corpus')).filter((key) => key.endsWith('manifest.json'))).toEqual(
      [],
    );

    writeFileSync(join(folder, 'report.html'), report);
    const { code, stdout, stderr } = await cli('push', folder);
    expect([code, stderr]).toEqual([0, '']);
    const [id] = /my-corpus-[0-9a-f]{12}/.exec(stdout);
    const sql = 'SELECT url, title FROM documents ORDER BY url';
    const { rows } = await stack.sql(undefined, sql.replace('ORDER', `WHERE crawl = '${id}' ORDER`));
    expect(await Array.fromAsync(rows)).toEqual(await query(folder, sql));
    expect((await collect(id)).manifest.counts.documents).toBe(6);
    expect((await drop(`seeds/reopen/${id}/again.txt`, 'http://127.0.0.1:9/')).error).toContain(
      `--since ${id}`,
    );
  });

  test("keeps a table out of Athena where the stack's has other types", async () => {
    const folder = copyOfReleased();
    const manifest = JSON.parse(readFileSync(join(folder, 'manifest.json')));
    manifest.settings.extractors = ['anchors', 'prices'].map((table) => ({
      table,
      columns: { text: 'double' },
    }));
    writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
    expect((await uploadCollection(stack.platform, folder, () => {})).leftOut).toEqual(['anchors', 'prices']);
  });
});

describe('a build', () => {
  test("from a folder in S3 gives the local build's rows, though pages and their stylesheet are in different lanes", async () => {
    const raw = tempFolder();
    const head = '<link rel="stylesheet" href="http://cdn.test/style?v=1">';
    const files = {
      'pages.warc': ['north', 'south', 'east']
        .map((name) => warcRecord(`http://${name}.test/`, 'text/html', page(name, [], head)))
        .join(''),
      'styles.warc': warcRecord('http://cdn.test/style?v=1', 'text/css', 'body { background: #123456 }'),
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(raw, name), text);
    await stack.platform.clients.s3.send(new CreateBucketCommand({ Bucket: 'archives' }));
    const archives = new S3Objects(stack.platform.clients.s3, 'archives', '');
    for (const name of Object.keys(files)) await archives.upload(`web/${name}`, join(raw, name));
    await archives.put('web-2/other.warc', Buffer.from('beside the folder'));

    const { out, status } = await collect(await aws.during(stack.submitBuild(['s3://archives/web'], {})));
    const local = tempFolder();
    await buildLocally({ sources: [raw], out: local, workers: 1 });
    const rows = await rowsOf(out);
    expect([status.lanes, rows.documents.length]).toEqual([3, 3]);
    expect(await query(out, "SELECT DISTINCT doc_id FROM areas WHERE background = '#123456'")).toHaveLength(
      3,
    );
    expect(rows).toEqual(await rowsOf(local));
  });

  test.each([
    ['s3://inputs/closed/', /may not read s3:\/\/inputs\/closed/],
    ['s3://archives/none', /cannot be listed|is no file/],
    ['no-such', /no crawl named no-such/],
  ])('from %s is refused', async (source, message) => {
    expect(
      (await drop(`seeds/${source.replace(/\W/g, '')}.build.json`, { archives: [source] })).error,
    ).toMatch(message);
  });

  test('from a file that is no archive fails within minutes, and says so', async () => {
    await bucket.put('archives/notes.txt', Buffer.from('These are my notes.\n'));
    // The task's error is expected.
    aws.services.callFault = () => undefined;
    const began = aws.minutes;
    const { id } = await drop('seeds/notes.build.json', {
      archives: [`s3://${stack.platform.resources.bucket}/archives/notes.txt`],
    });
    const error = await aws.until(async () => (await crawlStatus(stack.platform, id)).error);
    expect(error).toContain('archives/notes.txt: not a WARC file');
    expect(aws.minutes - began).toBeLessThanOrEqual(3);
  });
});
