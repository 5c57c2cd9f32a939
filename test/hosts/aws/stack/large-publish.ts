import { afterEach, describe, expect, test } from 'vitest';
import { AthenaWarehouse } from '../../../../shared/hosts/aws/athena-warehouse.ts';
import { tempFolder } from '../../../support/folders.ts';
import { contentsOf, page, publish, web } from '../../../support/publishing.ts';
import { aws, stack } from './running-stack.ts';

describe('a publish that is too large for one function', () => {
  const { services } = aws;
  let scanned = 0;

  function onAthena(crawl) {
    services.ownerActsAs = 'publish';
    scanned = 0;
    const countScan = (bytes) => {
      scanned += bytes;
    };
    return {
      work: stack.platform.work(crawl),
      warehouse: new AthenaWarehouse(stack.platform, crawl),
      countScan,
    };
  }

  afterEach(() => {
    services.ownerActsAs = undefined;
    services.athena.unloadFault = undefined;
  });

  test('gives the rows of a small one, though every statement fails once and planners die', async () => {
    const [since, small, large] = [tempFolder(), tempFolder(), tempFolder()];
    await publish(since, web().slice(10, 70));
    await publish(small, web(), { since });

    const failed = new Set();
    services.athena.unloadFault = (sql) => {
      const statement = sql.replace(/c\w{16}_\w{8}_|s3:[^']*/g, '');
      if (failed.has(statement)) return undefined;
      failed.add(statement);
      return 'retryable';
    };
    await publish(large, web(), {
      since,
      task: onAthena('large'),
      limits: { statementBytes: 0, pageBytes: 300_000, rows: 150, partitions: 2 },
      dies: (_step, before) => before % 17 === 5,
    });
    expect(await contentsOf(large)).toEqual(await contentsOf(small));
    expect(failed.size).toBeGreaterThan(35);
    expect(scanned).toBeGreaterThan(0);
    expect(services.glue.tables.filter(({ database }) => database.endsWith('_publishing'))).toEqual([]);
  });

  test('does not pay again for a statement that was cancelled', async () => {
    let statements = 0;
    services.athena.unloadFault = () => {
      statements++;
      return 'cancelled';
    };
    const options = { task: onAthena('cancelled'), limits: { statementBytes: 0 } };
    await expect(publish(tempFolder(), [page('http://a.jp/')], options)).rejects.toThrow(
      'Athena: The statement is cancelled',
    );
    expect([statements, scanned > 0]).toEqual([1, true]);
  });
});
