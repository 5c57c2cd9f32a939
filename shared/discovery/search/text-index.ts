import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { isUnspaced, UNSPACED_RUN } from '../words/terms.ts';
import { type Item, keyOf } from './items.ts';
import { foldText } from './titles.ts';

const VERSION = 2;
const EXCERPT_LENGTH = 2000;
/** The weights of the title, the text and the anchors in BM25. */
const WEIGHTS = '3, 1, 2';
/** SQLite gives this as the rarity of a word that half of the entries have. */
const SQLITE_LEAST_IDF = 1e-6;
/** What its BM25 tends to for a word that is repeated without end. */
const SQLITE_MOST_STRENGTH = 2.2;

export interface Entry {
  item: Item;
  title: string;
  text: string;
  anchors: string;
  excerpt: string;
}

export interface Matches {
  /** The word's inverse document frequency. */
  rarity: number;
  /** By entry: BM25's term for frequency and length, from 0 to 1. */
  strengths: Map<number, number>;
}

/** A full-text index in one SQLite file. It is derived data: another `stamp` or version means building it again. */
export class TextIndex {
  readonly size: number;
  readonly #database: DatabaseSync;

  private constructor(database: DatabaseSync) {
    this.#database = database;
    this.size = Number(database.prepare('SELECT coalesce(max(id), 0) AS size FROM entries').get()?.size);
  }

  static open(file: string, stamp: string): TextIndex | undefined {
    let database: DatabaseSync | undefined;
    try {
      database = new DatabaseSync(file, { readOnly: true });
      if (database.prepare('SELECT stamp FROM about').get()?.stamp === `${VERSION} ${stamp}`)
        return new TextIndex(database);
    } catch {
      // Missing or damaged.
    }
    database?.close();
    return undefined;
  }

  /** The file appears whole or not at all, so that searches may run at the same time. */
  static async build(file: string, stamp: string, entries: AsyncIterable<Entry>): Promise<TextIndex> {
    mkdirSync(dirname(file), { recursive: true });
    const draft = `${file}.${crypto.randomUUID()}`;
    try {
      await fill(draft, `${VERSION} ${stamp}`, entries);
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
    return new TextIndex(new DatabaseSync(file, { readOnly: true }));
  }

  rarity(word: string): number {
    return this.rarityOf(this.#count(word));
  }

  /** Never below zero, so that a common word still ranks the entries of a small collection. */
  rarityOf(count: number): number {
    return Math.log(1 + (this.size - count + 0.5) / (count + 0.5));
  }

  /** `word` is one of `runsOf`, a part of one, or a phrase of spaced ones. */
  match(word: string, among?: number[]): Matches {
    const count = this.#count(word);
    const filter = among ? 'AND +rowid IN (SELECT value FROM json_each(?))' : '';
    const statement = this.#database.prepare(
      `SELECT rowid, -bm25(words, ${WEIGHTS}) FROM words WHERE words MATCH ? ${filter}`,
    );
    statement.setReturnArrays(true);
    const rows = statement.all(phraseOf(word), ...(among ? [JSON.stringify(among)] : [])) as unknown as [
      number,
      number,
    ][];
    const classic = Math.log((this.size - count + 0.5) / (count + 0.5));
    const applied = classic > 0 ? classic : SQLITE_LEAST_IDF;
    return {
      rarity: this.rarityOf(count),
      strengths: new Map(rows.map(([id, score]) => [id, score / applied / SQLITE_MOST_STRENGTH])),
    };
  }

  /** The entries whose titles match the words best. */
  titledWith(words: string[], limit: number): number[] {
    if (words.length === 0) return [];
    return this.#database
      .prepare('SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 1000, 0, 0) LIMIT ?')
      .all(`title : (${words.map(phraseOf).join(' OR ')})`, limit)
      .map(({ rowid }) => Number(rowid));
  }

  items(ids: number[]): Map<number, Item> {
    const rows = this.#database
      .prepare('SELECT id, item FROM entries WHERE id IN (SELECT value FROM json_each(?))')
      .all(JSON.stringify(ids));
    return new Map(rows.map(({ id, item }) => [Number(id), JSON.parse(String(item))]));
  }

  /** Entries are numbered from 1. */
  entry(id: number): { item: Item; excerpt: string } {
    const row = this.#database.prepare('SELECT item, excerpt FROM entries WHERE id = ?').get(id);
    return { item: JSON.parse(String(row?.item)), excerpt: String(row?.excerpt) };
  }

  excerptOf(key: string): string {
    return String(
      this.#database.prepare('SELECT excerpt FROM entries WHERE key = ?').get(key)?.excerpt ?? '',
    );
  }

  close(): void {
    this.#database.close();
  }

  #count(word: string): number {
    return Number(
      this.#database.prepare('SELECT count(*) AS n FROM words WHERE words MATCH ?').get(phraseOf(word))?.n,
    );
  }
}

async function fill(file: string, stamp: string, entries: AsyncIterable<Entry>): Promise<void> {
  using database = new DatabaseSync(file);
  database.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
    CREATE TABLE about (stamp TEXT);
    CREATE TABLE entries (id INTEGER PRIMARY KEY, key TEXT UNIQUE, item TEXT, excerpt TEXT);
    CREATE VIRTUAL TABLE words USING fts5(title, text, anchors, content = '',
      tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'");
    INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)`);
  database.prepare('INSERT INTO about VALUES (?)').run(stamp);
  const addEntry = database.prepare('INSERT INTO entries VALUES (NULL, ?, ?, ?)');
  const addWords = database.prepare('INSERT INTO words (rowid, title, text, anchors) VALUES (?, ?, ?, ?)');
  for await (const { item, title, text, anchors, excerpt } of entries) {
    const { lastInsertRowid } = addEntry.run(
      keyOf(item),
      JSON.stringify(item),
      excerpt.slice(0, EXCERPT_LENGTH).toWellFormed(),
    );
    addWords.run(lastInsertRowid, ...[title, text, anchors].map(spaced));
  }
  database.exec('COMMIT');
}

/**
 * In a script without spaces, each character starts a token of two, and the last stands alone. A phrase of such
 * tokens then finds any word, wherever a dictionary would have cut the text.
 */
function spaced(text: string): string {
  return foldText(text).replace(UNSPACED_RUN, (run) => ` ${pairsOf(run).join(' ')} `);
}

function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.map((character, at) => character + (characters[at + 1] ?? ''));
}

function phraseOf(word: string): string {
  const pairs = isUnspaced(word) ? pairsOf(word) : undefined;
  if (pairs?.length === 1) return `"${word}"*`;
  return `"${(pairs?.slice(0, -1).join(' ') ?? word).replaceAll('"', '')}"`;
}
