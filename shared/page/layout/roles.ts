import { ROLES, type Role } from './areas.ts';
import { followContent } from './content-path.ts';
import { findLandmark, nameRegions } from './named-regions.ts';
import { contains, type Outline, type OutlineNode, TEXT } from './outline.ts';
import { findTitle } from './page-title.ts';
import { at, type Page } from './role-evidence.ts';
import { type Hint, hintOf, pinnedHintOf } from './role-hints.ts';
import { measure } from './text-measures.ts';
import type { View } from './view.ts';

export interface PageRoles {
  /** Each node's index in `ROLES`. */
  roles: Uint8Array;
  /** The innermost element that holds all of the main content. What is outside it is the page's frame. */
  content: OutlineNode;
}

const HIGH_HEADINGS = new Set(['h1', 'h2', 'h3']);
const FRAME_ROLES = new Set<Role>(['header', 'footer', 'sidebar']);

/**
 * Gives every node a role. Markup names some regions. The rest follows from the way down to the main content:
 * what stands beside that way is a sidebar, and what comes before or after it a header, a footer or navigation.
 */
export function assignRoles(outline: Outline, { rects, pinned }: View, hidden: OutlineNode[]): PageRoles {
  const body = outline[0] as OutlineNode;
  const measures = measure(outline, hidden);
  const page: Page = {
    ...measures,
    outline,
    rects,
    regions: new Map(),
    mass: new Float64Array(outline.length),
  };
  const hints = new Map<OutlineNode, Hint>();
  const headings: OutlineNode[] = [];
  for (const node of outline) {
    if (node.name === TEXT || node === body) continue;
    const hint = hintOf(node) ?? (pinned?.has(node.index) ? pinnedHintOf(node) : undefined);
    if (hint) hints.set(node, hint);
    if (HIGH_HEADINGS.has(node.name) && at(page.characters, node) > 0) headings.push(node);
  }
  const title = findTitle(body, headings);
  const landmark = findLandmark(page, hints);
  nameRegions(page, hints, landmark, title);
  const content = followContent(page, landmark, title);
  const roles = spread(page);
  const heading =
    title ?? headings.find((node) => opensContent(page, node, content) && roles[node.index] === 0);
  if (heading) roles.fill(ROLES.indexOf('title'), heading.index, heading.end);
  return { roles, content };
}

/** Where no heading repeats the `<title>`, one that stands before all of the content's sentences is the title. */
function opensContent({ proseBefore }: Page, heading: OutlineNode, content: OutlineNode): boolean {
  return (
    heading.name !== 'h3' &&
    contains(content, heading) &&
    proseBefore[heading.index] === proseBefore[content.index]
  );
}

/** A frame's region may hold any other but a header or footer. The rest hold only forms and advertisements. */
function spread({ outline, regions }: Page): Uint8Array {
  const roles = new Uint8Array(outline.length);
  for (const [{ index, end }, role] of [...regions].sort(([a], [b]) => a.index - b.index)) {
    const outer = ROLES[roles[index] as number] as Role;
    const isDistinct = role === 'form' || role === 'advertisement';
    const nests = outer === 'main' || isDistinct || (FRAME_ROLES.has(outer) && !FRAME_ROLES.has(role));
    if (nests && outer !== 'advertisement') roles.fill(ROLES.indexOf(role), index, end);
  }
  return roles;
}
