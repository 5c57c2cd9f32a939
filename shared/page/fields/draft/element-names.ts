/** What an element's tag, classes and ID say: its step in a path, what kind of region it is, and a name for its text. */
import type { Element } from '../../dom/dom.ts';
import { textMemo } from '../../dom/text-memo.ts';

export const MARK = {
  /** Never holds a field: a trail, a pager, the name of an icon. */
  skipped: 1,
  menu: 2,
  /** Beside the content, as a rule. */
  aside: 4,
  /** About other things than the page's own: related goods, and readers' comments. */
  recommended: 8,
  struck: 16,
  label: 32,
  card: 64,
  stars: 128,
  /** Text for screen readers. */
  spoken: 256,
} as const;

export interface ElementNames {
  /** The same for the same place on a template's other pages, whatever the state or the record. 0 without a name. */
  step: number;
  marks: number;
  /** A name for a column, or an empty string. */
  hint: string;
}

const word = (words: string): RegExp => new RegExp(`(?:^| )(?:${words})(?: |$)`);

const MARKED: [number, RegExp][] = [
  [
    MARK.skipped,
    word('breadcrumbs?|crumbs|pagination|pager|paging|pages items|skip link|material (?:icons|symbols)'),
  ],
  [MARK.spoken, word('sr only|clipped|screen reader text|visually ?hidden')],
  [MARK.menu, word('\\w*menu|\\w*nav|navbar|navigation|toc')],
  [
    MARK.aside,
    word(
      '\\w*sidebar|facets?|filters?|refine\\w*|mini ?cart|newsletter|cookies?|modal|popup|share|sharing|social|comments',
    ),
  ],
  [
    MARK.recommended,
    word(
      'related|recommend\\w*|recs|up ?sells?|cross ?sells?|similar\\w*|suggest\\w*|recently|also \\w+|(?:comment|review)s? ?(?:list|item|card)',
    ),
  ],
  [
    MARK.struck,
    word('line through|strike\\w*|(?:old|was|compare|compare at) ?price|price (?:old|was|compare)'),
  ],
  [MARK.label, /(?:^| )(?:label|lbl|key|term)$/],
  [MARK.card, word('card|item|product|result|hit|tile|listing|teaser|post')],
  [MARK.stars, word('rating|stars?')],
];

/** The properties that sites name alike, by the words that they use. */
const KNOWN: [string, RegExp][] = [
  ['discount', word('discount|savings?|you ?save')],
  ['price', /price|preis|(?:^| )(?:prix|precio|prezzo|cost)(?: |$)/],
  ['availability', word('avail|availability|stock(?! photo| image)|instock|sold ?out|inventory')],
  ['sku', word('sku')],
  ['brand', word('brand|manufacturer|vendor')],
  ['author', word('authors?|byline')],
  ['categories', word('categor(?:y|ies)|cat links|posted in')],
  ['tags', word('tags|tagged')],
  ['reviews', word('(?:review|rating)s? count')],
  ['rating', word('ratings?|stars')],
  ['date', word('date|published|posted on|pubdate')],
  ['subtitle', word('sub ?title')],
  ['title', /(?:^| )(?:title|headline)$|^(?:(?:product|item|prod) ?)?name$/],
  ['summary', word('description|desc|summary|excerpt|snippet')],
];

const anyOf = (rules: [unknown, RegExp][]): RegExp =>
  new RegExp(rules.map(([, { source }]) => source).join('|'));
const [ANY_MARKED, ANY_KNOWN] = [anyOf(MARKED), anyOf(KNOWN)];

export const KNOWN_NAMES: ReadonlySet<string> = new Set(KNOWN.map(([name]) => name));

const UTILITY =
  /^(?:[\w-]+:.*|-?(?:[mp][trblxyse]?|[wh]|gap|space|text|font|bg|border|rounded|shadow|flex|grid|col|cols|row|items|justify|self|leading|tracking|opacity|max|min|overflow|object|order|align|float|pull|d|fw|fs|top|left|right|bottom|z|aspect|divide|ring|line|size|shrink|grow|whitespace|cursor|transition|a-(?:size|color|text|spacing|link))(?:-.*)?|flex|block|inline(?:-\w+)?|relative|absolute|truncate|uppercase|italic|underline|clearfix|group|container)$/;
const STATE =
  /^(?:(?:odd|even)(?:[-_].*)?|alt\w*|first|last|active|selected|current|open|(?:is|has|no|js|with)[-_].*|(?:in|out|low)[-_]?(?:of[-_]?)?stock|(?:un)?available|(?:on[-_]?)?sale|new|featured|sold[-_]?out|(?:text|bg|border|ring)-(?:[a-z]+-\d{2,3}|success|danger|warning|muted|white|black))$/i;
const FILLER = new Set(
  `a an the of product products prod item items entry post page field fields value val values text txt content contents
  wrapper wrap inner outer box block container cell data info detail details meta main body section module widget element
  el link links list row col column left right top bottom center small large big tiny medium normal bold strong muted light
  dark grey gray red green blue primary secondary default base root card pdp amount label name woocommerce wp views node
  css jsx style styles span div table head header heading foot footer line btn button icon num numeric typography caption
  lead display regular copy area holder panel group layout grid attr attribute attributes spec specs view single result image img photo tab tabs action actions
  unstyled rte responsive hidden visible mobile desktop loaded prerendered even odd plus minus with letter spacing inline richtext`.split(
    /\s+/,
  ),
);

const NO_NAMES: ElementNames = { step: 0, marks: 0, hint: '' };
const namesOfClasses = textMemo(2_000_000, (classes) => readNames(classList(classes), ''));
/** Takes the ID, a space and the classes. */
const namesWithId = textMemo(1_000_000, (names) => {
  const space = names.indexOf(' ');
  return readNames(classList(names.slice(space + 1)), names.slice(0, Math.min(space, 100)));
});

export function hashOf(text: string, seed = 0): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

/** 30 bits, which V8 keeps without a box. */
export function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1) + 1;
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff;
}

export function namesOf(attribs: Element['attribs']): ElementNames {
  const classes = attribs.class ?? '';
  // An ID with a number in it belongs to one record, and one in capitals to one heading.
  const id = attribs.id && /^(?:ctl\d+_)?[a-z][a-zA-Z_-]*$/.test(attribs.id) ? attribs.id : '';
  if (id) return namesWithId(`${id} ${classes}`);
  return classes ? namesOfClasses(classes) : NO_NAMES;
}

function classList(classes: string): string[] {
  return classes.slice(0, 400).match(/\S+/g) ?? [];
}

/** Of one class or ID. Far fewer of these are distinct than of their combinations. */
const spokenName = textMemo(1_000_000, (name) => {
  const words = wordsOf(name);
  let marks = 0;
  if (ANY_MARKED.test(words)) for (const [mark, pattern] of MARKED) if (pattern.test(words)) marks |= mark;
  return { words, marks, hint: hintOf(words) };
});

function readNames(classes: string[], id: string): ElementNames {
  // Content systems list a record's categories and tags among the classes of its wrapper.
  const own: string[] = [];
  for (const name of classes) if (!UTILITY.test(name) && !STATE.test(name) && own.push(name) === 3) break;
  const spoken = (id ? [...own, id] : own).map(spokenName);
  let marks = classes.includes('line-through') ? MARK.struck : 0;
  for (const name of spoken) marks |= name.marks;
  const hints = spoken.map(({ hint }) => hint);
  const hint =
    hints.find((name) => KNOWN_NAMES.has(name)) ??
    (/^(?:sc|css|jsx|svelte)-/.test(own[0] ?? '') ? '' : hints[0] || (id && hints.at(-1)) || '');
  if (hint === 'price' && spoken.some(({ words }) => /^(?:old|was)$/.test(words))) marks |= MARK.struck;
  const identity =
    own[0]?.replace(/--.*|\d+/g, '') ?? (id || classes.filter((name) => !STATE.test(name)).join(' '));
  return { step: identity ? hashOf(identity) || 1 : 0, marks, hint };
}

export function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, ' ')
    .trim();
}

function hintOf(words: string): string {
  const known = ANY_KNOWN.test(words) && KNOWN.find(([, pattern]) => pattern.test(words));
  if (known) return known[0];
  const telling = words.split(' ').filter((part) => !FILLER.has(part));
  // What a build tool made up has digits, or no vowels.
  const isWord = (part: string): boolean =>
    /^(?:[a-z]{4,14}|ean|mpn|upc|age|new|net|vat|tax|fee|fit)$/.test(part) &&
    /[aeiouy]/.test(part) &&
    !/[^aeiouy]{5}/.test(part);
  return telling.length <= 3 && telling.every(isWord) ? telling.join('_') : '';
}

/** What the attributes that are meant for machines call an element's text. */
export function statedName({ name, attribs }: Element): string {
  const { itemprop, rel } = attribs;
  if (itemprop) return itemprop === 'name' ? '' : spokenName(itemprop).hint;
  if (rel?.includes('category')) return 'categories';
  if (rel === 'tag' || rel === 'author') return rel === 'tag' ? 'tags' : rel;
  const given = attribs['data-testid'] ?? attribs['data-test'] ?? attribs['data-field'];
  if (given) return spokenName(given.slice(0, 100)).hint;
  return name === 'time' ? 'date' : name === 'option' ? 'options' : '';
}

/** What a link's folder or parameter calls its text, as in /brands/acme. */
export function nameInLink(href: string): string {
  const found =
    /[/?&](brand|manufacturer|vendor|author|categor|tag|publisher|genre|artist|seller)(?:y|ies|s)?(?:_?id)?[/=]/i.exec(
      href,
    );
  const name = found?.[1]?.toLowerCase() ?? '';
  return { manufacturer: 'brand', vendor: 'brand', categor: 'categories', tag: 'tags' }[name] ?? name;
}
