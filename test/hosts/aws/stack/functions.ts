import { randomBytes } from 'node:crypto';
import { globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LambdaRenderer } from '../../../../shared/hosts/aws/lambda-renderer.ts';
import { servePages } from '../../../support/servers.ts';
import { aws, keysUnder, stack } from './running-stack.ts';

const filesOf = (name) => globSync('**', { cwd: aws.functions[name].spec.folder });
const holding = (pattern) =>
  Object.keys(aws.functions).filter((name) => filesOf(name).some((path) => pattern.test(path)));

describe('the bundles', () => {
  test('have Chromium and a CJK font in render alone, and DuckDB for Linux x64 in publish alone', () => {
    expect(holding(/chromium\.br$/)).toEqual(['render']);
    expect(holding(/SourceHanSans/)).toEqual(['render']);
    expect(holding(/libduckdb/)).toEqual(['publish']);
    expect(filesOf('publish').filter((path) => path.endsWith('.node'))).toEqual([
      'node_modules/@duckdb/node-bindings-linux-x64/duckdb.node',
    ]);
  });

  test('are each under 250 MB unzipped', () => {
    for (const [name, { spec }] of Object.entries(aws.functions)) {
      const bytes = filesOf(name).reduce((sum, path) => sum + statSync(join(spec.folder, path)).size, 0);
      expect(bytes, name).toBeLessThan(250e6);
    }
  });
});

describe("Lambda's 6 MB limit", () => {
  const renderer = new LambdaRenderer(stack.platform, aws.functions.render.spec.name, 1);

  test('gives a larger page a reason in place of a layout', async () => {
    const html = `<p>${randomBytes(5 << 20).toString('base64')}`;
    expect(await renderer.render({ url: 'http://127.0.0.1:9/', html, stylesheets: {} })).toEqual({
      kind: 'failed',
      reason: expect.stringContaining('6 MB'),
    });
  });

  test('does not stop a larger DOM, which comes back through the bucket', async () => {
    const { origin } = await servePages({});
    const html = `<body><script>
      const noise = () => crypto.getRandomValues(new Uint8Array(60000)).toBase64();
      document.body.dataset.noise = Array.from({ length: 80 }, noise).join('');</script>`;
    const fetcher = { network: 'loopback', fetchTimeout: 30_000, maxBodyBytes: 16 << 20 };
    const result = await renderer.script({ url: `${origin}/`, html, fetcher, delay: 0 });
    expect(result.html?.length ?? result.reason).toBeGreaterThan(6_400_000);
    expect(await keysUnder('transfers/')).toHaveLength(1);
  });
});
