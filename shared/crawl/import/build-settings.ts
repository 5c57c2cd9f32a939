/** What `build` does alike on every platform. */

/** An import stores what it has read, and sends the lanes its place, in parts of this size. */
export const IMPORT_PART_BYTES: number = 32 << 20;

/** An archive is read whole unless the user says otherwise. */
const BUDGETS = { maxPages: Number.MAX_SAFE_INTEGER, maxPagesPerSite: 9_999_999 };

export function isWarcName(name: string): boolean {
  return /\.warc(\.gz)?$/i.test(name);
}

/** `earlier` are those of the collection that is built again. */
export function buildSettings(
  earlier: object | undefined,
  given: object | undefined,
): Record<string, unknown> {
  return { ...earlier, ...BUDGETS, rules: [], discovery: undefined, ...given };
}
