import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';

/** A shop of swde-sample. */
export interface Shop {
  /** Such as `amazon`. */
  name: string;
  root: string;
  /** By page and then by attribute: the spellings in which the page states the value. */
  values: Map<string, Map<string, string[]>>;
}

const HEADER_LINES = 2;

function readValues(folder: string, shop: string): Shop['values'] {
  const values: Shop['values'] = new Map();
  for (const file of readdirSync(folder).filter((name) => name.startsWith(`${shop}-`))) {
    const attribute = file.slice(shop.length + 1, -'.txt'.length);
    for (const line of readFileSync(join(folder, file), 'utf8').split(/\r?\n/).slice(HEADER_LINES)) {
      const [id, count, ...spellings] = line.split('\t');
      if (!Number(count)) continue;
      const page = values.get(`${id}.htm`) ?? new Map();
      const texts = spellings.map((spelling) => textOf(parseHtml(spelling)));
      values.set(`${id}.htm`, page.set(attribute, texts));
    }
  }
  return values;
}

export function readShops(data: string): Shop[] {
  const folder = join(data, 'swde-sample');
  return readdirSync(folder)
    .filter((shop) => /^[a-z]+-[a-z]+$/.test(shop))
    .sort()
    .map((shop) => ({
      name: shop.split('-')[1] as string,
      root: join(folder, shop),
      values: readValues(join(folder, 'groundtruth'), shop),
    }));
}
