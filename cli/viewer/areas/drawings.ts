import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { ChromiumRenderer } from '../../../shared/browser/render/chromium-renderer.ts';
import type { RenderRequest, RenderResult } from '../../../shared/browser/renderer.ts';
import type { Collection } from '../../../shared/collection/reader.ts';
import { type Document, parseHtml } from '../../../shared/page/dom/dom.ts';
import type { PageAreas, Rect } from '../../../shared/page/layout/areas.ts';
import { domAreas } from '../../../shared/page/layout/dom-areas.ts';
import type { FullRow } from '../../../shared/schema/tables.ts';
import { layOutPage } from '../../../shared/templates/page-layout.ts';
import { pageStyles } from '../../../shared/templates/stylesheets.ts';
import { readStylesheets, readTemplate } from './archive.ts';
import { type DrawnArea, drawnAreas } from './drawn-areas.ts';

type DocumentRow = FullRow<'documents'>;

export interface Drawing {
  areas: DrawnArea[];
  /** Why the areas have no places and the page has no picture. */
  failure?: string;
  /** Whether the page names stylesheets of which none was archived. */
  isUnstyled: boolean;
}

interface StoredPage {
  dom: Document;
  request: RenderRequest;
  isUnstyled: boolean;
}

/** Lays stored pages out again, as the crawl does: with scripts off and no network. */
export class Drawings {
  readonly #collection: Collection;
  readonly #renderer: ChromiumRenderer;
  readonly #turn = pLimit(1);
  readonly #pages = new LRUCache<string, StoredPage>({ max: 2 });
  readonly #pictures = new LRUCache<string, Uint8Array>({
    maxSize: 64 << 20,
    sizeCalculation: ({ length }) => length,
  });

  constructor(collection: Collection, renderer: ChromiumRenderer) {
    this.#collection = collection;
    this.#renderer = renderer;
  }

  /** A PNG of a region of the page. One that nobody waits for any longer is not made. */
  async picture(document: DocumentRow, region: Rect, signal: AbortSignal): Promise<Uint8Array> {
    const key = `${document.doc_id} ${JSON.stringify(region)}`;
    const take = async (): Promise<Uint8Array> => {
      signal.throwIfAborted();
      const { request } = await this.#page(document);
      const png = await this.#renderer.screenshot(request, region);
      this.#pictures.set(key, png);
      return png;
    };
    return this.#pictures.get(key) ?? this.#turn(take);
  }

  /** The areas that the crawl found. They are measured anew, since a cached page's stored places are its template's. */
  async drawing(document: DocumentRow): Promise<Drawing> {
    const { dom, request, isUnstyled } = await this.#page(document);
    const rendering = await this.#renderer.render(request);
    const areas = await this.#areasOf(document, dom, rendering);
    return rendering.kind === 'boxes'
      ? { areas: drawnAreas(dom, areas, rendering.boxes), isUnstyled }
      : { areas: drawnAreas(dom, areas), isUnstyled, failure: rendering.reason };
  }

  async #areasOf(document: DocumentRow, dom: Document, rendering: RenderResult): Promise<PageAreas> {
    const { url, layout, site_id, template_id } = document;
    if (layout === 'dom') return domAreas(dom);
    const template = layout === 'cached' && (await readTemplate(this.#collection, site_id, template_id));
    const settings = {
      render: 'miss',
      coherence: Number(this.#collection.manifest.settings.coherence),
      auditPercent: 0,
      maxTemplatesPerSite: Number.POSITIVE_INFINITY,
    } as const;
    const result = layOutPage({ url, dom, templates: template ? [template] : [], settings, rendering });
    return result.kind === 'done' ? result.areas : domAreas(dom);
  }

  async #page({ doc_id, url }: DocumentRow): Promise<StoredPage> {
    const known = this.#pages.get(doc_id);
    if (known) return known;
    const [row] = await this.#collection.rows<{ html: string }>(
      'SELECT html FROM normalized WHERE doc_id = ?',
      [doc_id],
    );
    const html = row?.html ?? '';
    const dom = parseHtml(html);
    const { urls } = pageStyles(dom, url);
    const stylesheets = await readStylesheets(this.#collection, urls);
    const isUnstyled = urls.length > 0 && Object.keys(stylesheets).length === 0;
    const page = { dom, request: { url, html, stylesheets }, isUnstyled };
    this.#pages.set(doc_id, page);
    return page;
  }
}
