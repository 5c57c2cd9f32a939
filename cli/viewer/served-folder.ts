import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { ChromiumRenderer } from '../../shared/browser/render/chromium-renderer.ts';
import { type Collection, openCollection } from '../../shared/collection/reader.ts';
import { CollectionSearch } from '../../shared/discovery/search/search.ts';
import { InputError } from '../../shared/errors.ts';
import { hasCrawl } from '../../shared/hosts/local/folder-platform.ts';
import { MANIFEST_KEY } from '../../shared/schema/manifest.ts';
import { Drawings } from './areas/drawings.ts';

/** One publication of the folder. A reopened crawl makes another, in which IDs mean other documents. */
export interface Edition {
  collection: Collection;
  drawings: Drawings;
  /** Opened when first asked for, since it writes files. */
  search(): CollectionSearch;
  close(): Promise<void>;
}

/** A folder that may be crawled into, published and published again while it is shown. */
export class ServedFolder implements AsyncDisposable {
  readonly path: string;
  readonly name: string;
  readonly #renderer = new ChromiumRenderer();
  readonly #profileFile: string | undefined;
  #current: { stamp: string; edition: Promise<Edition | undefined> } | undefined;

  private constructor(path: string, profileFile: string | undefined) {
    this.#profileFile = profileFile;
    this.path = path;
    this.name = basename(resolve(path));
  }

  static async open(path: string, profileFile?: string): Promise<ServedFolder> {
    if (!existsSync(path)) throw new InputError(`There is no folder ${path}.`);
    if (!existsSync(join(path, MANIFEST_KEY)) && !hasCrawl(path)) {
      throw new InputError(
        `${path} holds neither a collection nor a crawl. Give the folder of a crawl's --out.`,
      );
    }
    const folder = new ServedFolder(path, profileFile);
    await folder.edition();
    return folder;
  }

  /** Changes with each publication, and is empty while there is none. */
  get stamp(): string {
    const file = statSync(join(this.path, MANIFEST_KEY), { throwIfNoEntry: false });
    return file ? `${file.ino}-${file.mtimeMs}` : '';
  }

  edition(): Promise<Edition | undefined> {
    const { stamp } = this;
    if (this.#current?.stamp !== stamp) {
      const edition = this.#closeEdition().then(() => (stamp ? this.#openEdition() : undefined));
      // A failure is not kept: the folder may have been in the middle of a copy.
      edition.catch(() => {
        if (this.#current?.edition === edition) this.#current = undefined;
      });
      this.#current = { stamp, edition };
    }
    return this.#current.edition;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.#renderer.close(), this.#closeEdition()]);
  }

  async #openEdition(): Promise<Edition> {
    const collection = await openCollection(this.path);
    let search: CollectionSearch | undefined;
    return {
      collection,
      drawings: new Drawings(collection, this.#renderer),
      search: () => (search ??= new CollectionSearch(this.path, { profileFile: this.#profileFile })),
      close: async () => void (await Promise.all([collection.close(), search?.close()])),
    };
  }

  async #closeEdition(): Promise<void> {
    const edition = await this.#current?.edition.catch(() => undefined);
    await edition?.close();
  }
}
