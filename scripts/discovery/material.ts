/** The real text, links and forms that the benchmark's web is made of. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findAll, getOuterHTML, removeElement } from 'domutils';
import type { FormMarkup } from '../../shared/page/forms/form-markup.ts';
import { extractLinks } from '../../shared/page/metadata/links.ts';
import { domainOf } from '../../shared/web/urls.ts';
import { type LabelledPage, readFormasaurus } from '../train/forms-data.ts';

/** A real page belongs to the first topic whose pattern its title fits. `words` is all that a crawler is told. */
export const TOPICS = [
  {
    words: 'recipes cooking food',
    title: /recipe|cook|baking|meal|food|diet|nutrition|kitchen|bread|sauce/i,
  },
  {
    words: 'health medical doctor',
    title: /health|medic|dental|therap|doctor|clinic|disease|symptom|anxiety/i,
  },
  {
    words: 'travel hotel trip',
    title: /travel|hotel|trip|vacation|destination|flight|itinerar|places to visit|tour/i,
  },
  {
    words: 'finance investing money',
    title: /financ|invest|retire|\btax|mortgage|loan|credit|bank|stock|budget|saving/i,
  },
  {
    words: 'car vehicle driving',
    title: /\bcars?\b|vehicle|\bauto\b|brake|\bsuvs?\b|\bevs?\b|\btires?\b|engine\b|truck/i,
  },
  {
    words: 'fitness workout exercise',
    title: /fitness|workout|exercis|running|yoga|\bgym|muscle|marathon|strength/i,
  },
  { words: 'marketing seo advertising', title: /marketing|\bseo\b|advertis|branding|social media/i },
  {
    words: 'education student course',
    title: /educat|student|school|universit|college|course|e-?learning|teach|degree/i,
  },
];

export interface Article {
  /** The first label of its real domain. */
  host: string;
  title: string;
  headings: string[];
  paragraphs: string[];
}

export interface Wording {
  anchor: string;
  /** One segment of the real link's path. */
  slug: string;
}

export interface Material {
  /** By topic. */
  articles: Article[][];
  /** On none of the topics. */
  background: Article[];
  /** Short links within real sites, of every kind. */
  navigation: Wording[];
  /** How many of them each real page has. */
  menuSizes: number[];
  /** Those that lead to the address of a search form. */
  toSearch: Wording[];
  /** Anchors of links to other sites. */
  outbound: string[];
  /** Markup, with `ACTION` for the address. */
  searchForms: string[];
  otherForms: string[];
}

export const ACTION = '/ACTION';

/** `folder` holds the sets `wcxb` and `formasaurus`. */
export function readMaterial(folder: string): Material {
  const material: Material = {
    articles: TOPICS.map(() => []),
    background: [],
    navigation: [],
    menuSizes: [],
    toSearch: [],
    outbound: [],
    searchForms: [],
    otherForms: [],
  };
  for (const article of readArticles(join(folder, 'wcxb', 'ground-truth'))) {
    const topic = TOPICS.findIndex(({ title }) => title.test(article.title));
    (material.articles[topic] ?? material.background).push(article);
  }
  for (const page of readFormasaurus(join(folder, 'formasaurus'))) {
    addLinks(material, page);
    for (const { kind, markup } of page.forms) {
      const html = inertForm(markup);
      if (html.length < 8000 && html.includes('<input'))
        material[kind === 'search' ? 'searchForms' : 'otherForms'].push(html);
    }
  }
  return material;
}

function* readArticles(folder: string): Generator<Article> {
  for (const file of readdirSync(folder).sort()) {
    const { url, ground_truth: truth } = JSON.parse(readFileSync(join(folder, file), 'utf8'));
    const lines = String(truth.main_content ?? '').split(/\s*\n\s*/);
    const title: string = truth.title ?? '';
    const paragraphs = lines.filter((line) => line.length > 100).map((line) => line.slice(0, 500));
    const headings = lines.filter((line) => /^\p{Lu}.{10,70}[^.:]$/u.test(line));
    const host = domainOf(URL.parse(url)?.hostname ?? 'site').replace(/\..*/, '');
    if (title && paragraphs.length >= 4) yield { host, title, headings: [title, ...headings], paragraphs };
  }
}

function addLinks(material: Material, { url, domain, dom, forms }: LabelledPage): void {
  const searches = forms
    .filter(({ kind }) => kind === 'search')
    .map(({ markup }) => URL.parse(markup.element.attribs.action || '/', url)?.pathname);
  const seen = new Set([URL.parse(url)?.pathname]);
  let menuSize = 0;
  for (const link of extractLinks(dom, url, 'UTF-8')) {
    const { hostname, pathname, search } = new URL(link.url);
    const { anchor } = link;
    if (anchor === '' || anchor.length > 40 || seen.has(pathname)) continue;
    seen.add(pathname);
    const slug = pathname
      .split('/')
      .findLast((segment) => /^[a-z][\w-]{1,30}(\.\w+)?$/i.test(segment))
      ?.replace(/\..*/, '');
    if (domainOf(hostname) !== domain) material.outbound.push(anchor);
    else if (!slug) continue;
    else if (!search && searches.includes(pathname)) material.toSearch.push({ anchor, slug });
    else if (++menuSize <= 60) material.navigation.push({ anchor, slug });
  }
  if (menuSize >= 4) material.menuSizes.push(menuSize);
}

/** The form, with nothing left in it that names a real host. */
function inertForm({ element }: FormMarkup): string {
  const loading = new Set(['script', 'style', 'link', 'iframe', 'img', 'object', 'embed', 'noscript']);
  for (const child of findAll(() => true, [element])) {
    if (loading.has(child.name)) removeElement(child);
    for (const name of ['href', 'src', 'style', 'background', 'formaction']) delete child.attribs[name];
  }
  element.attribs.action = ACTION;
  return getOuterHTML(element);
}
