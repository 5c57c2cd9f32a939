import { textMemo } from '../dom/text-memo.ts';
import { textOf } from '../inline/text-of.ts';
import type { Role } from './areas.ts';
import { attributesOf, BLOCK_TAGS, type OutlineNode } from './outline.ts';

/** The role that an element's markup claims. `sure` when a tag or ARIA says so, not merely a name. */
export interface Hint {
  role: Role;
  sure: boolean;
}

const sure = (roles: Record<string, Role>): Map<string, Hint> =>
  new Map(Object.entries(roles).map(([name, role]) => [name, { role, sure: true }]));

const BY_TAG = sure({
  main: 'main',
  nav: 'navigation',
  header: 'header',
  footer: 'footer',
  aside: 'sidebar',
  form: 'form',
  search: 'form',
});

const BY_ARIA = sure({
  main: 'main',
  navigation: 'navigation',
  menu: 'navigation',
  menubar: 'navigation',
  'doc-toc': 'navigation',
  banner: 'header',
  contentinfo: 'footer',
  complementary: 'sidebar',
  search: 'form',
  form: 'form',
  dialog: 'form',
  alertdialog: 'form',
});

/** Tried in order on each word of an ID or class. */
const BY_WORD: [Role, RegExp][] = [
  [
    'advertisement',
    /^(ads?|adv|advert\w*|adsense|adsbygoogle|ad(box|slot|unit|space|wrap\w*|container|banner)|sponsor(ed|s)?|dfp|werbung|publicidad)$/,
  ],
  ['comments', /^(comments?|comment(list|s?area|s?section)|kommentare?|comentarios|commentaires)$/],
  [
    'navigation',
    /^((top|main|sub|site|side|left|right|global|local|page|g)?(nav|navi|navigation|menu)(bar|box|links?|list|header|footer)?|breadcrumbs?|crumbs|topicpath|pankuzu|pagination|pager|paging|toc|toolbar|skip(links?|nav)?)$/,
  ],
  ['footer', /^(\w*footer|foot|copyright|colophon)$/],
  [
    'sidebar',
    /^(\w*sidebar\w*|aside|rail|side(col|column|panel|box)|related|recommended|recommendations|share|sharing|social)$/,
  ],
  ['header', /^((site|page|global|top|main)?header|masthead|topbar|branding)$/],
  ['form', /^(search(box|form|bar)|newsletter|subscribe|signup|login|consent|cookies?)$/],
];

const MAIN_NAME =
  /^((main|page|primary|site|body)-?(content|column|col|body)s?|main|content|contents|content-?(main|area|body)|main-?area)$/;
/** Such a name tells of a state, of a subject or of the layout round it, not of the element. */
const DESCRIPTIVE =
  /^(has|no|not|with|without|is|show|hide|tag|category|author|topic|js-no)-|-(with|has|no|and)-|-(open|closed|enabled|active|offset|layout)$|[:[]/;

const CONSENT = /cookie|consent|クッキー|쿠키|куки|çerez|eväste|ciasteczk/i;
const MAX_NOTICE_CHARACTERS = 1500;

const NEVER_REGIONS = new Set('h1 h2 h3 h4 h5 h6 body pre dt dd th thead'.split(' '));

const RANKED = [...BY_WORD.map(([role]) => role), 'main' as const].map(
  (role): Hint => ({ role, sure: false }),
);

const hintOfNames = textMemo(500_000, (names): Hint | undefined => RANKED[rankOfNames(names)]);

export function hintOf(node: OutlineNode): Hint | undefined {
  const { role, id, class: classes } = attributesOf(node);
  const declared = (role === undefined ? undefined : BY_ARIA.get(role)) ?? BY_TAG.get(node.name);
  if (declared) return declared;
  if ((!id && !classes) || !canHoldRegion(node.name)) return undefined;
  return (
    (classes ? hintOfNames(classes) : undefined) ??
    (id && !isAnchorTarget(node) ? hintOfNames(id) : undefined)
  );
}

/** A notice about cookies that is fixed to the window is a dialog, whatever it is called. */
export function pinnedHintOf(node: OutlineNode): Hint | undefined {
  const isNotice = node.characters <= MAX_NOTICE_CHARACTERS && CONSENT.test(textOf(node.dom));
  return isNotice ? BY_ARIA.get('dialog') : undefined;
}

function canHoldRegion(tag: string): boolean {
  return BLOCK_TAGS.has(tag) ? !NEVER_REGIONS.has(tag) : tag === 'ins' || tag.includes('-');
}

/** A section's ID is often made from its heading, and then names its subject. */
function isAnchorTarget(node: OutlineNode): boolean {
  const heading = node.children.slice(0, 3).find(({ name }) => /^h\d$/.test(name));
  return heading !== undefined && (node.name === 'section' || /sect/.test(attributesOf(node).class ?? ''));
}

/** The best that any of the names says, as a place in `RANKED`. */
function rankOfNames(names: string): number {
  let rank = RANKED.length;
  for (const name of names.slice(0, 500).split(/\s+/)) rank = Math.min(rank, rankOfName(name));
  return rank;
}

/** Pages combine a few hundred classes in thousands of ways. */
const rankOfName = textMemo(2_000_000, (written): number => {
  const name = written
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .replaceAll('_', '-');
  if (DESCRIPTIVE.test(name)) return RANKED.length;
  const ranks = name.split(/[^a-z]+/).map(rankOfWord);
  return Math.min(...ranks, MAIN_NAME.test(name) ? BY_WORD.length : RANKED.length);
});

const rankOfWord = textMemo(1_000_000, (word): number => {
  const rank = BY_WORD.findIndex(([, pattern]) => pattern.test(word));
  return rank < 0 ? RANKED.length : rank;
});
