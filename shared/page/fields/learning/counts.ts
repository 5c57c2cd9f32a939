export class Counts<Key> extends Map<Key, number> {
  add(key: Key, amount = 1): void {
    this.set(key, this.of(key) + amount);
  }

  of(key: Key): number {
    return this.get(key) ?? 0;
  }

  /** The most frequent, and of those the first. */
  top(): Key | undefined {
    let best: [Key | undefined, number] = [undefined, 0];
    for (const entry of this) if (entry[1] > best[1]) best = entry;
    return best[0];
  }
}

export function countsOf<Key>(keys: Iterable<Key>): Counts<Key> {
  const counts = new Counts<Key>();
  for (const key of keys) counts.add(key);
  return counts;
}

export function shareOf<T>(all: readonly T[], test: (each: T) => unknown): number {
  return all.length === 0 ? 0 : all.reduce((sum, each) => sum + Number(Boolean(test(each))), 0) / all.length;
}

/** A set that is JSON. */
export type Members = Record<string | number, 1>;

export function membersOf(keys: Iterable<string | number>): Members {
  return Object.fromEntries(Array.from(keys, (key) => [key, 1]));
}
