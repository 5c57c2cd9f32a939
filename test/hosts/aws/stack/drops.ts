import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { describe, expect, test } from 'vitest';
import { listCrawls } from '../../../../shared/crawl/protocol/status.ts';
import { dropsOf } from '../../../../shared/hosts/aws/drops.ts';
import { respond } from '../../../support/crawls.ts';
import { servePages } from '../../../support/servers.ts';
import { allLogs, aws, bucket, CONTACT, collect, drop, keysUnder, stack, textAt } from './running-stack.ts';

describe('a dropped file', () => {
  test("starts one crawl with the stack's defaults, though its event comes twice and its key is odd", async () => {
    const agents = [];
    const { origin } = await servePages({
      '/robots.txt': (request, response) => {
        agents.push(request.headers['user-agent']);
        respond(200, { 'content-type': 'text/plain' }, 'User-agent: *\nDisallow: /')(request, response);
      },
    });
    const before = await listCrawls(stack.platform);
    let copies = 0;
    aws.messageFault = (body) => (body.Records && copies++ === 0 ? 'double' : undefined);
    const { id, problems } = await drop('seeds/種 list+100%.csv', `name;url\nHome;${origin}/\nBad;http://\n`);

    expect(id).toMatch(/^list-100-[0-9a-f]{12}$/);
    expect(problems).toEqual([expect.stringContaining('line 3')]);
    const { manifest } = await collect(id);
    expect(copies).toBe(2);
    expect(await listCrawls(stack.platform)).toEqual([...before, id]);
    expect(manifest.settings).toMatchObject({ maxPages: 500, network: 'loopback' });
    expect(agents).toEqual([expect.stringContaining(CONTACT)]);
  });

  test.each([
    ['huge.json', ' '.repeat(17 << 20), /larger than 16 MiB/],
    ['empty.txt', '', /no usable seed/],
    ['words.txt', 'not a seed\n', /no usable seed\n.*line 1/],
    ['typo.yaml', 'seeds: [http://127.0.0.1:9/]\nmaxPagez: 3', /maxPagez/],
    ['wide.json', { seeds: ['http://127.0.0.1:9/'], network: 'any' }, /allows only "loopback", not "any"/],
    ['since.json', { seeds: ['http://127.0.0.1:9/'], since: 'no-such' }, /no crawl named no-such/],
    ['path.json', { seeds: ['http://127.0.0.1:9/'], since: '../secrets' }, /is not the ID/],
    ['broken.yaml', 'proxy: "http://me:hunter2@127.0.0.1:9\nseeds: [', /^broken.yaml: line \d/],
  ])('such as %s that is unusable gets an error object, and starts nothing', async (name, body, message) => {
    const before = await listCrawls(stack.platform);
    const { error } = await drop(`seeds/${name}`, body);
    expect(error).toMatch(message);
    expect(await textAt(`errors/seeds/${name}.error.txt`)).toBe(error);
    expect(error + allLogs()).not.toContain('hunter2');
    expect(await listCrawls(stack.platform)).toEqual(before);
  });

  test("is not S3's test event, a folder or a hidden file", async () => {
    const QueueUrl = [...aws.template.refs].find(([id]) => id.includes('StartQueue'))[1];
    const before = await keysUnder('errors/');
    await stack.platform.clients.sqs.send(
      new SendMessageCommand({ QueueUrl, MessageBody: JSON.stringify({ Event: 's3:TestEvent' }) }),
    );
    for (const key of ['seeds/folder/', 'seeds/.DS_Store']) await bucket.put(key, Buffer.from(''));
    await aws.until(() => true);
    expect(await keysUnder('errors/')).toEqual(before);
    expect(aws.functions.start.log).not.toContain('"ERROR"');
  });

  test('is read as it was dropped, though the next upload has replaced it', async () => {
    const job = (key) => Buffer.from(JSON.stringify({ seeds: ['http://127.0.0.1:9/'], [key]: 1 }));
    const errors = [];
    aws.services.callFault = ({ operation, url, body }) =>
      void (
        operation === 'PutObject' &&
        url.pathname.endsWith('.error.txt') &&
        errors.push(/first|second/.exec(body)[0])
      );
    for (const key of ['first', 'second']) await bucket.put('seeds/replaced.json', job(key));
    await aws.until(() => true);
    expect(errors.sort()).toEqual(['first', 'second']);
  });

  test.each([
    ['seeds', 'fails', 'deny'],
    ['seeds', 'dies', 'killBefore'],
    ['queries', 'dies', 'killBefore'],
  ])('under %s/ whose function %s is taken again within a minute', async (folder, name, fault) => {
    const began = aws.minutes;
    aws.services.callFault = ({ service }) => (service === 's3' && aws.minutes === began ? fault : undefined);
    expect((await drop(`${folder}/${name}.txt`, '')).error).toBeDefined();
    expect(aws.minutes - began).toBe(1);
  });

  test('is told from the next upload of its key by its version', () => {
    const idOf = (versionId, sequencer) =>
      dropsOf({ Records: [{ s3: { object: { key: 'seeds/a', versionId, sequencer } } }] })[0].id;
    expect(idOf('v1', '01')).toBe(idOf('v1', '02'));
    expect(idOf('v1', '01')).not.toBe(idOf('v2', '01'));
  });
});
