import { expect, test } from 'vitest';
import { covers, Scope } from '../../../shared/crawl/frontier/scope.ts';
import { LaneTable } from '../../../shared/crawl/lane-state/lane-table.ts';
import { settingsSchema } from '../../../shared/schema/settings.ts';
import { FileObjects } from '../../../shared/storage/local/file-objects.ts';
import { tempFolder } from '../../support/folders.ts';

const SITE = 'http://shop.example';
const settings = settingsSchema.parse({ scope: 'prefix' });

test('50,000 seeds of one site each open their own folder, in this turn and the next', async () => {
  const store = new FileObjects(tempFolder());
  const table = new LaneTable(store, []);
  const scope = new Scope(settings, table);
  for (let item = 0; item < 50_000; item++) await scope.addSeed(`${SITE}/items/${item}/index.html`);
  await scope.addSeed(`${SITE}/help`);
  expect(covers(await scope.of(SITE), '/about')).toBe(true);
  await scope.addSeed(`${SITE}/help/`, `${SITE}/help`);
  const later = new Scope(settings, new LaneTable(store, (await table.save('scope-')).runs));

  for (const site of [await scope.of(SITE), await later.of(SITE)]) {
    const paths = ['/items/49999/a/b?c', '/help/', '/items/50000/', '/items/7', '/about', '/?/help/'];
    expect(paths.filter((path) => covers(site, path))).toEqual(['/items/49999/a/b?c', '/help/']);
  }
});
