/** The real analysis and a stand-in for the browser, each computed once for all runs. */
import type { RenderResult } from '../../shared/browser/renderer.ts';
import { analysePage } from '../../shared/crawl/analysis/analysis.ts';
import type { Analysis, AnalysisTask } from '../../shared/crawl/analysis/analysis-task.ts';
import { type AnyNode, parseHtml, walk } from '../../shared/page/dom/dom.ts';
import { BOX_TREE_VERSION, type Box, type BoxStyle, VIEWPORT } from '../../shared/page/layout/box-tree.ts';
import type { VirtualTime } from './virtual-time.ts';

const LINE = 20;
const STYLE: BoxStyle = {
  display: 'block',
  placement: 'flow',
  visible: true,
  overflow: 'visible',
  backgroundImage: false,
  color: '#000000',
  fontSize: 16,
  fontWeight: 400,
  italic: false,
  underlined: false,
  borders: [0, 0, 0, 0],
};

const analyses = new Map<string, Promise<Analysis>>();
const renders = new Map<string, RenderResult>();

export function analyseOnce(task: AnalysisTask, time: VirtualTime): Promise<Analysis> {
  const { exchange, settings, rendering, templates } = task;
  const texts = templates.map(({ json }) => Buffer.from(json).toString());
  const key = [
    exchange.url,
    exchange.status,
    settings.js,
    settings.render,
    rendering?.kind,
    task.maySkim,
    task.skimmedStylesheets !== undefined,
    task.scripted,
    ...texts,
  ].join();
  const known = analyses.get(key);
  if (known) return known;
  const analysis = analysePage(task).finally(() => time.holds.delete(key));
  time.holds.add(key);
  analyses.set(key, analysis);
  return analysis;
}

/** Every text node gets a line, and an element spans the lines of its text. */
export function stackBoxes(html: string): RenderResult {
  const known = renders.get(html);
  if (known) return known;
  const boxes: Box[] = [];
  const open: number[] = [];
  let y = 0;
  const enter = (node: AnyNode): boolean => {
    const rect = { x: 0, y, width: VIEWPORT.width, height: LINE };
    const box = { parent: open.at(-1) ?? -1, rect, style: 0 };
    if (node.type === 'text' && node.data.trim()) {
      boxes.push({ ...box, name: '#text', characters: node.data.replace(/\s/g, '').length });
      y += LINE;
    }
    if (node.type !== 'tag' || node.name === 'head') return node.type === 'root';
    open.push(boxes.push({ ...box, name: node.name }) - 1);
    return true;
  };
  walk(parseHtml(html), enter, () => {
    const rect = boxes[open.pop() ?? -1]?.rect;
    if (rect) rect.height = y - rect.y;
  });
  const tree = { version: BOX_TREE_VERSION, width: VIEWPORT.width, height: y, styles: [STYLE], boxes };
  renders.set(html, { kind: 'boxes', boxes: tree });
  return stackBoxes(html);
}
