import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { BoxTree } from '../../page/layout/box-tree.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { readJson, writeJson } from '../../storage/stored-json.ts';
import { TEMPLATE_VERSION, type Template } from '../../templates/template.ts';
import type { SharedTemplate } from '../analysis/analysis-task.ts';
import type { Site } from '../frontier/site.ts';
import { templatesKey } from '../sources/imported.ts';
import { digestOfStylesheets, loadStylesheets } from './stylesheets.ts';
import type { Turn } from './turn-context.ts';

/** A template as archives and the template store keep it. */
export interface StoredTemplate {
  template: Template;
  boxes: BoxTree;
  founderUrl: string;
  foundedAt: number;
  coherence: number;
  stylesheetsDigest: string;
}

/** The template table's item. The rest is in the object, whatever its size. */
interface TemplateItem {
  key: string;
  hash: string;
  foundedAt: number;
}

const DAY_MS = 86_400_000;
const shared = new LRUCache<string, SharedTemplate>({
  maxSize: 16 << 20,
  sizeCalculation: ({ json }) => json.length,
});

/** The templates that a site's next page may match: those it pinned at first, and those of its earlier pages. */
export class SiteTemplates {
  /** In this turn, in order. */
  readonly founded: Template[] = [];
  readonly #turn: Turn;
  readonly #site: Site;
  #all: SharedTemplate[] | undefined;

  constructor(turn: Turn, site: Site) {
    this.#turn = turn;
    this.#site = site;
  }

  get isLoaded(): boolean {
    return this.#all !== undefined;
  }

  get all(): SharedTemplate[] {
    return [...(this.#all ?? [])];
  }

  async load(): Promise<void> {
    if (this.#all) return;
    const { output } = this.#turn;
    if (!this.#site.templates) {
      const inherited = await this.#inherit();
      this.#site.templates = inherited.map((stored) => this.#keep(stored, true));
    }
    this.#all = await Promise.all(
      this.#site.templates.map(
        async (at) => shared.get(nameOf(at)) ?? share(at, await output.attached<Template>(at)),
      ),
    );
  }

  found(stored: StoredTemplate): void {
    const locator = this.#keep(stored, false);
    this.#site.templates?.push(locator);
    this.#all?.push(share(locator, stored.template));
    this.founded.push(stored.template);
    if (this.#turn.task.platform.templates) this.#turn.task.afterCommit.push(() => this.#copyToTable(stored));
  }

  #keep(stored: StoredTemplate, inherited: boolean): Locator {
    const { output } = this.#turn;
    const { template, founderUrl } = stored;
    const use = inherited ? 'inherited-template' : 'founded-template';
    const warc = output.archiveText(use, founderUrl, 'application/json', JSON.stringify(stored));
    output.pack.addTemplate({ id: template.id, site: this.#site.name, founderUrl, inherited, warc });
    return output.attach(template);
  }

  async #inherit(): Promise<StoredTemplate[]> {
    const { settings, table, output, source } = this.#turn;
    if (settings.render === 'never') return [];
    const imported = (await table.get(templatesKey(this.#site.name))) ?? [];
    const candidates = await Promise.all(imported.map((locator) => output.attached<StoredTemplate>(locator)));
    if (candidates.length === 0) candidates.push(...(await this.#readTable()));

    const current = new Map<string, StoredTemplate>();
    for (const stored of candidates) {
      const { template, coherence, foundedAt, stylesheetsDigest } = stored;
      if (template.version !== TEMPLATE_VERSION || coherence !== settings.coherence) continue;
      if (source.hasExpired(foundedAt + settings.templateDays * DAY_MS)) continue;
      const digest = digestOfStylesheets(await loadStylesheets(this.#turn, template.stylesheets));
      if (digest === stylesheetsDigest) current.set(template.id, stored);
    }
    return [...current.values()].slice(0, settings.maxTemplatesPerSite);
  }

  async #readTable(): Promise<StoredTemplate[]> {
    const { templates } = this.#turn.task.platform;
    if (!templates) return [];
    const { settings, source } = this.#turn;
    const items = (await templates.records.list<TemplateItem>(this.#site.name))
      .map(({ value }) => value)
      .filter(({ foundedAt }) => !source.hasExpired(foundedAt + settings.templateDays * DAY_MS))
      .sort((a, b) => a.foundedAt - b.foundedAt)
      .slice(-settings.maxTemplatesPerSite);
    return Promise.all(items.map(({ key }) => readJson<StoredTemplate>(templates.objects, key)));
  }

  async #copyToTable(stored: StoredTemplate): Promise<void> {
    const { templates } = this.#turn.task.platform;
    if (!templates) return;
    const { template, foundedAt } = stored;
    const key = `${hash('sha1', this.#site.name)}/${template.id}`;
    await writeJson(templates.objects, key, stored);
    const version = (await templates.records.get(this.#site.name, template.id))?.version ?? 0;
    await templates.records.put<TemplateItem>(
      this.#site.name,
      template.id,
      { key, hash: template.hash, foundedAt },
      version,
    );
  }
}

function nameOf({ key, offset }: Locator): string {
  return `${key}@${offset}`;
}

function share(locator: Locator, template: Template): SharedTemplate {
  const bytes = Buffer.from(JSON.stringify(template));
  const json = new Uint8Array(new SharedArrayBuffer(bytes.length));
  json.set(bytes);
  const result = { key: nameOf(locator), json };
  shared.set(result.key, result);
  return result;
}
