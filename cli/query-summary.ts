import type { Metrics } from '../shared/query/actions/host.ts';
import type { QueryReport } from '../shared/query/checks/findings.ts';

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export function summaryOf(metrics: Metrics): string {
  const { rows, pagesFromWeb, pagesFromCache, failures, refusals, browsersStarted } = metrics;
  const pages = `${counted(pagesFromWeb, 'page')} from the web and ${pagesFromCache.toLocaleString('en')} from the cache`;
  const rest = [
    counted(failures, 'failure'),
    counted(refusals, 'refusal'),
    `${counted(browsersStarted, 'browser')} started`,
  ];
  return `${counted(rows, 'row')}; ${pages}; ${rest.join(', ')}.`;
}

/** Each column's fill rate, and the texts that could not be converted. */
export function reportLines({ rows, filled, conversions }: QueryReport): string[] {
  const rates = Object.entries(filled).map(([name, count]) => `${name} ${percentOf(count, rows)}`);
  const lines = [
    ...(rows > 0 && rates.length > 0 ? [`Filled: ${rates.join(', ')}.`] : []),
    ...conversions.map(({ place, name, count, example }) => {
      const hint = /\d[.,]\d{3}\b|\d\/\d\d?\/\d|[$¥]/.test(example)
        ? ' If it can be read two ways, give --locale.'
        : '';
      return `${place}: ${name} could not read ${counted(count, 'value')}, such as ${JSON.stringify(example)}.${hint}`;
    }),
  ];
  return lines.map((line) => line.replace(/\p{Cc}/gu, ' '));
}

/** Only a full column is 100%, and only an empty one 0%. */
function percentOf(count: number, rows: number): string {
  const percent = Math.floor((100 * count) / rows);
  return percent === 0 && count > 0 ? '<1%' : `${percent}%`;
}
