import { html } from 'hono/html';
import { type Rect, ROLES, type Role } from '../../../shared/page/layout/areas.ts';
import { VIEWPORT } from '../../../shared/page/layout/box-tree.ts';
import type { FullRow } from '../../../shared/schema/tables.ts';
import { address, alert, crawled, type Markup, note, number } from '../parts/markup.ts';
import type { Drawings } from './drawings.ts';
import type { DrawnArea } from './drawn-areas.ts';
import { holds, regionAround } from './regions.ts';

const MOST_AREAS = 1000;
const MOST_CHARACTERS = 600;
/** An area's place is that of its ink, and a frame drawn right on it would strike the letters. */
const MARGIN = 4;

export async function areasView(drawings: Drawings, document: FullRow<'documents'>): Promise<Markup> {
  const { areas: all, failure, isUnstyled } = await drawings.drawing(document);
  const areas = all.slice(0, MOST_AREAS);
  const roles = ROLES.filter((role) => areas.some((area) => area.role === role));
  const rects = all.flatMap(({ rect }) => rect ?? []);
  const region = regionAround(rects);
  const cut = `The picture is cut at ${number(region.width)} by ${number(region.height)} pixels. The text of the areas beyond it is listed.`;
  const item = ({ id, role, text }: DrawnArea): Markup =>
    html`<li class="role-${role}" data-area="${id}" tabindex="0"><b lang="en">${role}</b><small>${id}</small>
      <p dir="auto">${text ? crawled(text, MOST_CHARACTERS) : html`<i lang="en">No text</i>`}</p></li>`;
  return html`${failure && alert(`The page has no picture: ${failure}.`)}
    ${isUnstyled && note("The crawl archived none of this page's stylesheets, so it is drawn without them.")}
    ${rects.some((rect) => !holds(region, rect)) && note(cut)}
    ${all.length > areas.length && note(`The first ${number(areas.length)} of ${number(all.length)} areas`)}
    ${roleLegend(roles)}
    <div class="areas">
      ${!failure && html`<div class="pane" role="region" aria-label="The page" tabindex="0">${picture(document.doc_key, areas, region)}</div>`}
      <ol class="pane" aria-label="The text of each area" lang="${document.language}">${areas.map(item)}</ol>
    </div>`;
}

export function roleLegend(roles: readonly Role[]): Markup {
  return html`<ul class="legend roles" aria-label="Roles">${roles.map((role) => html`<li class="role-${role}">${role}</li>`)}</ul>`;
}

/** The overlay's scale follows from its width alone, so it fits a picture of any height. */
export function picture(key: string, areas: Omit<DrawnArea, 'text'>[], region: Rect): Markup {
  const placed = areas.filter((area): area is DrawnArea & { rect: Rect } => area.rect !== undefined);
  // The small lie on the large, where a pointer can reach them.
  placed.sort((a, b) => b.rect.width * b.rect.height - a.rect.width * a.rect.height);
  const shapes = placed.map(
    ({ id, role, rect: { x, y, width, height } }) =>
      html`<rect class="role-${role}" data-area="${id}" x="${x - MARGIN}" y="${y - MARGIN}"
        width="${width + 2 * MARGIN}" height="${height + 2 * MARGIN}" rx="4"><title>${role}</title></rect>`,
  );
  const { x, width, height } = region;
  return html`<div class="picture" data-screens="${width / VIEWPORT.width}" data-left="${-x / VIEWPORT.width}">
    <img src="${address(`/_/pictures/${key}`, { x, width, height })}" alt="The page as it was laid out"
      width="${width}" height="${VIEWPORT.height}" loading="lazy">
    <svg viewBox="${x} 0 ${width} 1" preserveAspectRatio="xMinYMin meet" aria-hidden="true">${shapes}</svg>
  </div>`;
}
