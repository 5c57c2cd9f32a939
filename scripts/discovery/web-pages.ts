/** The pages of one of the benchmark's sites. */
import { escapeHtml } from '../../shared/page/dom/dom.ts';
import { ACTION, type Material, type Wording } from './material.ts';
import { Random } from './random.ts';
import type { Site } from './web-sites.ts';

/** How the last link to a form is worded. The rest are worded like any other link. */
const WORDED = { asSearchLink: 0.35, byHabit: 0.35 };
/** Wordings that the sites of one topic share, as sites of one trade do. They also lead to pages with no form. */
const HABITS = 10;
/** The links that every page of a site repeats. */
const TOP_MENU = 10;
const FORM_COUNTS = [0, 0, 0, 1, 1, 1, 1, 2, 2, 3];

interface Page {
  path: string;
  anchor: string;
  depth: number;
  children: Page[];
  forms: string[];
  /** The number, within the site, of the search form that only this page has. */
  search?: number;
  targets: Site[];
}

export class SitePages {
  readonly #site: Site;
  readonly #material: Material;
  readonly #seed: number;
  readonly #random: Random;
  readonly #habits: Wording[];
  readonly #pages = new Map<string, Page>();
  readonly #home: Page = { path: '/', anchor: 'Home', depth: 0, children: [], forms: [], targets: [] };
  /** On every page. */
  #searchBox: string | undefined;
  searchForms = 0;

  constructor(site: Site, material: Material, seed: number, hasHabits: boolean) {
    this.#site = site;
    this.#material = material;
    this.#seed = seed;
    this.#random = new Random(`pages ${seed} ${site.name}`);
    this.#habits = hasHabits
      ? new Random(`habits ${seed} ${site.topic}`).several(material.navigation, HABITS)
      : material.navigation;
    this.#pages.set('/', this.#home);
    this.#addSections();
    this.#addForms();
    this.#addTargets();
  }

  /** The numbers of the search forms that a page shows. */
  searchFormsAt(path: string): number[] {
    const page = this.#pages.get(path);
    return page ? [...(this.#searchBox ? [0] : []), ...(page.search ? [page.search] : [])] : [];
  }

  pathLinkingTo(target: Site): string | undefined {
    return this.#pages.values().find(({ targets }) => targets.includes(target))?.path;
  }

  html(path: string, originOf: (site: Site) => string): string | undefined {
    const page = this.#pages.get(path);
    if (!page) return undefined;
    const random = new Random(`text ${this.#seed} ${this.#site.name} ${path}`);
    const article = random.pick(this.#site.articles);
    const paragraphs = random.several(article.paragraphs, 2, 5);
    if (this.#site.kind === 'decoy') paragraphs.push(random.pick(this.#claimed(this.#site, random).headings));
    const item = (href: string, anchor: string, after = ''): string =>
      `<li><a href="${href}">${escapeHtml(anchor)}</a> ${escapeHtml(after)}`;
    const list = (pages: Page[]): string =>
      `<ul>${pages.map(({ path, anchor }) => item(path, anchor)).join('')}</ul>`;
    const outbound = page.targets.map((target) => {
      const { headings, paragraphs } = this.#claimed(target, random);
      const anchor = random.pick(random.chance(0.5) ? headings : this.#material.outbound);
      return item(
        `${originOf(target)}/`,
        anchor,
        random.chance(0.5) ? random.pick(paragraphs).slice(0, 120) : '',
      );
    });
    const title = escapeHtml(page === this.#home ? random.pick(article.headings) : page.anchor);
    return `<!DOCTYPE html><meta charset="utf-8"><title>${title}</title>
<nav>${list([this.#home, ...this.#home.children.slice(0, TOP_MENU)])}</nav>${this.#searchBox ?? ''}
<main><h1>${title}</h1>${paragraphs.map((text) => `<p>${escapeHtml(text)}</p>`).join('')}
${list(page.children.slice(page === this.#home ? TOP_MENU : 0))}<ul>${outbound.join('')}</ul>${page.forms.join('')}</main>`;
  }

  /** What links say that a site is about. */
  #claimed({ kind, topic = 0, articles }: Site, random: Random): Site['articles'][number] {
    return random.pick((kind === 'decoy' && this.#material.articles[topic]) || articles);
  }

  /** Sections with a few pages each, and one large archive. */
  #addSections(): void {
    const random = this.#random;
    const wordings = [
      ...random.several(this.#material.navigation, random.pick(this.#material.menuSizes)),
      ...random.several(this.#habits, 0, 1),
    ];
    for (const wording of wordings) {
      const section = this.#add(this.#home, wording);
      for (const child of random.several(this.#material.navigation, 0, 6))
        this.#addArticles(this.#add(section, child), random.between(0, 3));
    }
    this.#addArticles(random.pick(this.#home.children), random.between(20, 150));
  }

  #addArticles(parent: Page, count: number): void {
    for (const { headings } of this.#random.several(this.#site.articles, count)) {
      const anchor = this.#random.pick(headings);
      this.#add(parent, {
        anchor,
        slug: anchor
          .toLowerCase()
          .replace(/[^a-z\d]+/g, '-')
          .slice(0, 40),
      });
    }
  }

  #addForms(): void {
    const random = this.#random;
    const { searchForms, otherForms } = this.#material;
    const pages = [...this.#pages.values()];
    for (const form of random.several(otherForms, 1, 4))
      random.pick(pages.slice(0, 12)).forms.push(form.replace(ACTION, '/send'));
    const count = this.#site.kind === 'hub' ? 0 : random.pick(FORM_COUNTS);
    for (let number = 1; number <= count; number++) {
      const form = random.pick(searchForms).replace(ACTION, `/results-${'abc'[number - 1]}`);
      const depth = random.between(this.#searchBox ? 1 : 0, 3);
      if (depth === 0) this.#searchBox = form;
      else Object.assign(this.#pathOfDepth(depth), { forms: [form], search: number });
    }
    this.searchForms = count;
  }

  #pathOfDepth(depth: number): Page {
    const random = this.#random;
    const { navigation, toSearch } = this.#material;
    let parent = this.#home;
    while (parent.depth < depth - 1) {
      const isHabit = random.chance(WORDED.byHabit);
      parent =
        isHabit || parent.children.length === 0
          ? this.#add(parent, random.pick(isHabit ? this.#habits : navigation))
          : random.pick(parent.children);
    }
    const draw = random.fraction();
    const pool =
      draw < WORDED.asSearchLink
        ? toSearch
        : draw < WORDED.asSearchLink + WORDED.byHabit
          ? this.#habits
          : navigation;
    return this.#add(parent, random.pick(pool));
  }

  /** A hub lists its sites on its home page. Other sites spread theirs over the top two levels. */
  #addTargets(): void {
    for (const target of this.#site.targets) {
      const isHome = this.#site.kind === 'hub' || this.#random.chance(0.4);
      (isHome ? this.#home : this.#random.pick(this.#home.children)).targets.push(target);
    }
  }

  #add(parent: Page, { anchor, slug }: Wording): Page {
    const wanted = `${parent.path}${slug}/`;
    const path = this.#pages.has(wanted) ? `${parent.path}${slug}-${this.#pages.size}/` : wanted;
    const page: Page = { path, anchor, depth: parent.depth + 1, children: [], forms: [], targets: [] };
    parent.children.splice(this.#random.between(0, parent.children.length), 0, page);
    this.#pages.set(path, page);
    return page;
  }
}
