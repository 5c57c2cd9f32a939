const [WIDTH, HEIGHT, LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT] = [760, 360, 50, 20, 480, 290];
const COLOURS = [
  '#0072b2',
  '#d55e00',
  '#009e73',
  '#cc79a7',
  '#e69f00',
  '#56b4e9',
  '#000000',
  '#999999',
  '#882255',
  '#999933',
  '#332288',
];

/** An SVG chart of forms found against fetches. The legend is in the order in which the lines end. */
export function drawCurves(curves: [name: string, forms: number[]][]): string {
  const fetches = curves[0]?.[1].length ?? 1;
  const most = Math.ceil(Math.max(1, ...curves.map(([, forms]) => forms.at(-1) ?? 0)) / 5) * 5;
  const x = (fetch: number): string => (LEFT + (PLOT_WIDTH * fetch) / fetches).toFixed(0);
  const y = (forms: number): string => (TOP + PLOT_HEIGHT * (1 - forms / most)).toFixed(1);
  const grid = [0, 1, 2, 3, 4, 5].map((step) => {
    const [forms, fetch] = [(most * step) / 5, (fetches * step) / 5];
    return `<path d="M${LEFT} ${y(forms)}h${PLOT_WIDTH}" stroke="#ddd"/><text x="${LEFT - 6}" y="${y(forms)}" dy="4" text-anchor="end">${forms}</text><text x="${x(fetch)}" y="${TOP + PLOT_HEIGHT + 18}" text-anchor="middle">${fetch}</text>`;
  });
  const lines = curves
    .map(([name, forms], index) => ({
      name,
      forms,
      colour: COLOURS[index % COLOURS.length],
      width: index === 0 ? 3 : 1.5,
    }))
    .sort((a, b) => (b.forms.at(-1) ?? 0) - (a.forms.at(-1) ?? 0))
    .map(({ name, forms, colour, width }, place) => {
      const points = forms.flatMap((found, at) => ((at + 1) % 20 === 0 ? `${x(at + 1)},${y(found)}` : []));
      const [left, top] = [LEFT + PLOT_WIDTH + 15, TOP + 10 + 20 * place];
      return `<path d="M${x(0)},${y(0)} ${points.join(' ')}M${left} ${top}h20" fill="none" stroke="${colour}" stroke-width="${width}"/><text x="${left + 26}" y="${top + 4}">${name}</text>`;
    });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13">
<title>Relevant search forms found, by fetches</title><rect width="100%" height="100%" fill="#fff"/>
${[...grid, ...lines].join('\n')}
<text x="${LEFT + PLOT_WIDTH / 2}" y="${HEIGHT - 10}" text-anchor="middle">Fetches</text>
<text transform="translate(16 ${TOP + PLOT_HEIGHT / 2}) rotate(-90)" text-anchor="middle">Relevant forms</text>
</svg>
`;
}
