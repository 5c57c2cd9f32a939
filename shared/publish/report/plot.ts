import { escapeHtml } from '../../page/dom/dom.ts';
import type { Distribution } from './statistics.ts';

interface Series {
  name: string;
  bins: Distribution['bins'];
  /** For values that rarely repeat, such as sizes: the mean is over the bin's whole width. */
  isDensity?: boolean;
}

const [WIDTH, HEIGHT] = [480, 320];
const FRAME = { left: 62, right: WIDTH - 22, top: 14, bottom: HEIGHT - 46 };

export const PLOT_STYLE = `
.plot { width: 100%; font-size: 12px } .plot text { fill: currentColor; opacity: .75 } .plot path { stroke: currentColor; opacity: .15 }
.plot circle { opacity: .8 } .plot .s0 { fill: light-dark(#1f6fb5, #6db1ee) } .plot .s1 { fill: light-dark(#d9730d, #f0a04b) }`;

interface Axis {
  /** The powers of ten that get a tick. */
  powers: number[];
  place(value: number): string;
}

/**
 * A scatter plot on log-log axes, as inline SVG. A point is the mean count of the values in its bin. Zero has no place
 * on such axes and is left out.
 */
export function logLogPlot(series: Series[], xLabel: string, yLabel: string): string {
  const points = series.flatMap(({ name, bins, isDensity }, index) =>
    bins
      .filter(({ from }) => from > 0)
      .map(({ from, to, count, distinctValues }) => ({
        x: Math.sqrt(from * to),
        y: count / (isDensity ? to - from + 1 : distinctValues),
        index,
        title: `${name} ${from === to ? from : `${from}–${to}`}: ${count}`,
      })),
  );
  if (points.length === 0) return '<p class="note">Nothing to plot.</p>';
  const x = axisOf(
    points.map((point) => point.x),
    FRAME.left,
    FRAME.right,
  );
  const y = axisOf(
    points.map((point) => point.y),
    FRAME.bottom,
    FRAME.top,
  );
  const marks = points.map(
    (point) =>
      `<circle class="s${point.index}" cx="${x.place(point.x)}" cy="${y.place(point.y)}" r="3"><title>${escapeHtml(point.title)}</title></circle>`,
  );
  return `<svg class="plot" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${escapeHtml(`${yLabel} by ${xLabel}`)}">
${gridOf(x, y)}
<text x="${(FRAME.left + FRAME.right) / 2}" y="${HEIGHT - 6}" text-anchor="middle">${escapeHtml(xLabel)}</text>
<text transform="translate(13 ${(FRAME.top + FRAME.bottom) / 2}) rotate(-90)" text-anchor="middle">${escapeHtml(yLabel)}</text>
${marks.join('')}${series.length > 1 ? legendOf(series) : ''}
</svg>`;
}

function axisOf(values: number[], start: number, end: number): Axis {
  const least = Math.floor(Math.log10(Math.min(...values)));
  const most = Math.max(least + 1, Math.ceil(Math.log10(Math.max(...values))));
  return {
    powers: Array.from({ length: most - least + 1 }, (_, at) => least + at),
    place: (value) => (start + ((Math.log10(value) - least) / (most - least)) * (end - start)).toFixed(1),
  };
}

function gridOf(x: Axis, y: Axis): string {
  const columns = x.powers.map((power) => {
    const at = x.place(10 ** power);
    return `<path d="M${at} ${FRAME.top}V${FRAME.bottom}"/><text x="${at}" y="${FRAME.bottom + 19}" text-anchor="middle">${tickOf(power)}</text>`;
  });
  const rows = y.powers.map((power) => {
    const at = y.place(10 ** power);
    return `<path d="M${FRAME.left} ${at}H${FRAME.right}"/><text x="${FRAME.left - 8}" y="${at}" dy="4" text-anchor="end">${tickOf(power)}</text>`;
  });
  return [...columns, ...rows].join('');
}

function tickOf(power: number): string {
  if (power >= -2 && power <= 3) return (10 ** power).toFixed(Math.max(0, -power));
  return `10<tspan dy="-5" font-size="9">${String(power).replace('-', '−')}</tspan>`;
}

function legendOf(series: Series[]): string {
  const entries = series.map(({ name }, index) => {
    const [x, y] = [FRAME.right - 70, FRAME.top + 16 + 18 * index];
    return `<circle class="s${index}" cx="${x}" cy="${y}" r="4"/><text x="${x + 10}" y="${y + 4}">${escapeHtml(name)}</text>`;
  });
  return entries.join('');
}
