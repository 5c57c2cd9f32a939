import type { Expression, QueryPlan, Row } from '../plan/plan.ts';
import { actionsIn, chainsIn, partsOf } from '../plan/plan-walks.ts';
import { toText } from '../values/values.ts';

/** The sites that a plan spells out, in its own rows or in its actions' URLs. They count as a crawl's seeds do. */
export function statedSites(plan: QueryPlan): string[] {
  const rows = plan.from.source === 'rows' ? plan.from.rows : [];
  const urls = chainsIn(plan).flatMap((chain) =>
    actionsIn(chain).flatMap((action) => ('url' in action ? [action.url] : [])),
  );
  const texts = [
    ...urls.flatMap((url) =>
      [{}, ...(partsOf(url).some(({ op }) => op === 'column') ? rows : [])].map((row) =>
        knownStart(url, row),
      ),
    ),
    ...stringsIn([rows, plan.clauses]),
  ];
  const sites = texts.flatMap((text) => {
    const url = /^\s*(https?|ftp):\/\/[^/?#]/i.test(text) && URL.parse(text);
    return url ? [url.protocol === 'ftp:' ? `${url.hostname}:${url.port || 21}` : url.origin] : [];
  });
  return [...new Set(sites)];
}

/** A template as far as literals and the row fill it in. */
function knownStart(url: Expression, row: Row): string {
  let text = '';
  for (const part of url.op === 'template' ? url.args : [url]) {
    if (part.op === 'value') text += toText(part.value);
    else if (part.op === 'column' && Object.hasOwn(row, part.name)) text += toText(row[part.name]);
    else break;
  }
  return text;
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
