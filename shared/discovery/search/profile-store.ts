import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { InputError, messageOf } from '../../errors.ts';
import { type Item, keyOf, type Result } from './items.ts';

export const DEFAULT_PROFILE = 'default';
const VERSION = 1;
const MAX_NAME_LENGTH = 100;
const MAX_INTERESTS_LENGTH = 2000;
/** Searches that were saved or clicked are kept for good. */
const MAX_IDLE_SEARCHES = 100;

export interface Profile {
  name: string;
  profession: string;
  interests: string[];
}

export interface PastSearch {
  id: number;
  profile: string;
  query: string;
  pages: boolean;
  offTopic?: boolean;
  /** How many matched, of which `results` are the first. Searches of Sitefold 0.1 lack it. */
  total?: number;
  /** ISO 8601. */
  at: string;
  results: Result[];
  /** Ranks, in the order of the clicks. */
  clicked: number[];
  /** What the clicks taught: above 0 for what was opened, below for what was passed over. */
  concepts: [word: string, weight: number][];
}

/** Profiles with their searches, clicks, bookmarks and saved results. Several processes may share the file. */
export class ProfileStore {
  readonly #database: DatabaseSync;

  constructor(file: string) {
    try {
      mkdirSync(dirname(file), { recursive: true });
      this.#database = new DatabaseSync(file, { timeout: 5000 });
      this.#prepare();
    } catch (error) {
      throw new InputError(`${file} cannot hold profiles: ${messageOf(error)}`);
    }
  }

  list(): Profile[] {
    return this.#values('SELECT value FROM profiles ORDER BY name');
  }

  /** The default profile is always there. */
  has(name: string): boolean {
    const checked = checkedName(name);
    return checked === DEFAULT_PROFILE || this.list().some((profile) => profile.name === checked);
  }

  /** A profile that was never set is empty. */
  get(name: string): Profile {
    const [profile] = this.#values<Profile>('SELECT value FROM profiles WHERE name = ?', checkedName(name));
    return profile ?? { name: checkedName(name), profession: '', interests: [] };
  }

  /** Makes the profile, or changes what is given. */
  set(name: string, { profession, interests }: Partial<Omit<Profile, 'name'>> = {}): Profile {
    const earlier = this.get(name);
    const profile = {
      name: earlier.name,
      profession: profession?.trim() ?? earlier.profession,
      interests: interests?.map((interest) => interest.trim()).filter(Boolean) ?? earlier.interests,
    };
    if (profile.profession.length + profile.interests.join().length > MAX_INTERESTS_LENGTH) {
      throw new InputError(`A profession and interests may have ${MAX_INTERESTS_LENGTH} characters in all.`);
    }
    this.#run(
      'INSERT INTO profiles VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value',
      profile.name,
      JSON.stringify(profile),
    );
    return profile;
  }

  /** With all that it has learned and kept. Says whether there was one. */
  remove(name: string): boolean {
    return this.#run('DELETE FROM profiles WHERE name = ?', checkedName(name));
  }

  /** Newest first. */
  history(name: string, { limit = 100, clickedOnly = false } = {}): PastSearch[] {
    return this.#searches(
      'profile = ? AND is_clicked >= ? ORDER BY id DESC LIMIT ?',
      checkedName(name),
      Number(clickedOnly),
      limit,
    );
  }

  findSearch(id: number): PastSearch | undefined {
    return this.#searches('id = ?', id)[0];
  }

  pastSearch(id: number): PastSearch {
    if (!Number.isSafeInteger(id)) throw new InputError('A search is named by a whole number.');
    const search = this.findSearch(id);
    if (!search) throw new InputError(`Search ${id} is no longer kept. Search again.`);
    return search;
  }

  record(
    name: string,
    search: Pick<PastSearch, 'query' | 'pages' | 'offTopic' | 'total' | 'results'>,
  ): PastSearch {
    const profile = this.set(name).name;
    const value = { ...search, profile, at: new Date().toISOString(), clicked: [], concepts: [] };
    const { lastInsertRowid } = this.#database
      .prepare('INSERT INTO searches (profile, value) VALUES (?, ?)')
      .run(profile, JSON.stringify(value));
    this.#run(
      `DELETE FROM searches WHERE id IN (SELECT id FROM searches WHERE profile = ? AND NOT is_clicked
         AND id NOT IN (SELECT search FROM saved) ORDER BY id DESC LIMIT -1 OFFSET ${MAX_IDLE_SEARCHES})`,
      profile,
    );
    return { ...value, id: Number(lastInsertRowid) };
  }

  update({ id, ...value }: PastSearch): void {
    const isClicked = Number(value.clicked.length > 0);
    this.#run(
      'UPDATE searches SET is_clicked = ?, value = ? WHERE id = ?',
      isClicked,
      JSON.stringify(value),
      id,
    );
  }

  /** Oldest first. */
  bookmarks(name: string): Item[] {
    return this.#values('SELECT value FROM bookmarks WHERE profile = ? ORDER BY rowid', checkedName(name));
  }

  bookmark(name: string, { id, url, title, form }: Item): void {
    const item = { id, url, title, form };
    this.#run(
      'INSERT OR IGNORE INTO bookmarks VALUES (?, ?, ?)',
      this.set(name).name,
      keyOf(item),
      JSON.stringify(item),
    );
  }

  unbookmark(name: string, item: Item): boolean {
    return this.#run('DELETE FROM bookmarks WHERE profile = ? AND key = ?', checkedName(name), keyOf(item));
  }

  /** Keeps a search's results under a label. A set that had the label stays, under the label that is returned. */
  save(searchId: number, label: string): string | undefined {
    const [{ profile }, wanted] = [this.pastSearch(searchId), checkedName(label)];
    const spare = this.freeLabel(profile, wanted);
    const isTaken = this.#run(
      'UPDATE saved SET label = ? WHERE profile = ? AND label = ?',
      spare,
      profile,
      wanted,
    );
    this.#run('INSERT INTO saved VALUES (?, ?, ?)', profile, wanted, searchId);
    return isTaken ? spare : undefined;
  }

  /** The text as a label that the profile does not use yet: "stars", then "stars (2)". */
  freeLabel(name: string, text: string): string {
    const stem =
      text
        .replace(/[\s\p{Cc}]+/gu, ' ')
        .normalize('NFC')
        .trim() || 'Results';
    const isUsed = this.#database.prepare('SELECT 1 FROM saved WHERE profile = ? AND label = ?');
    for (let count = 1; ; count++) {
      const ending = count > 1 ? ` (${count})` : '';
      const label =
        stem
          .slice(0, MAX_NAME_LENGTH - ending.length)
          .toWellFormed()
          .trim() + ending;
      if (!isUsed.get(checkedName(name), label)) return label;
    }
  }

  saved(name: string): (PastSearch & { label: string })[] {
    const rows = this.#database
      .prepare('SELECT label, search FROM saved WHERE profile = ? ORDER BY label')
      .all(checkedName(name));
    return rows.map(({ label, search }) => ({ ...this.pastSearch(Number(search)), label: String(label) }));
  }

  unsave(name: string, label: string): boolean {
    return this.#run(
      'DELETE FROM saved WHERE profile = ? AND label = ?',
      checkedName(name),
      checkedName(label),
    );
  }

  close(): void {
    this.#database.close();
  }

  #prepare(): void {
    const version = Number(this.#database.prepare('PRAGMA user_version').get()?.user_version);
    if (version > VERSION) throw new Error('a newer version of Sitefold wrote it');
    if (version === VERSION) return;
    const profile = 'profile TEXT REFERENCES profiles ON DELETE CASCADE';
    this.#database.exec(`BEGIN IMMEDIATE;
      CREATE TABLE IF NOT EXISTS profiles (name TEXT PRIMARY KEY, value TEXT);
      CREATE TABLE IF NOT EXISTS searches (id INTEGER PRIMARY KEY AUTOINCREMENT, ${profile}, is_clicked INTEGER DEFAULT 0, value TEXT);
      CREATE INDEX IF NOT EXISTS searches_by_profile ON searches (profile, is_clicked);
      CREATE TABLE IF NOT EXISTS bookmarks (${profile}, key TEXT, value TEXT, UNIQUE (profile, key));
      CREATE TABLE IF NOT EXISTS saved (${profile}, label TEXT, search INTEGER, UNIQUE (profile, label));
      PRAGMA user_version = ${VERSION}; COMMIT`);
  }

  #searches(condition: string, ...parameters: SQLInputValue[]): PastSearch[] {
    return this.#values(
      `SELECT json_set(value, '$.id', id) AS value FROM searches WHERE ${condition}`,
      ...parameters,
    );
  }

  #values<T>(query: string, ...parameters: SQLInputValue[]): T[] {
    return this.#database
      .prepare(query)
      .all(...parameters)
      .map(({ value }) => JSON.parse(String(value)));
  }

  #run(statement: string, ...parameters: SQLInputValue[]): boolean {
    return this.#database.prepare(statement).run(...parameters).changes > 0;
  }
}

function checkedName(name: string): string {
  const trimmed = name.normalize('NFC').trim();
  if (trimmed === '' || trimmed.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(trimmed)) {
    throw new InputError(`A name takes 1 to ${MAX_NAME_LENGTH} characters, on one line.`);
  }
  return trimmed;
}
