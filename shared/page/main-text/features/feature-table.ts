/** Rows of features, filled from left to right. Filling the first row gives the columns their names. */
export class FeatureTable {
  readonly values: Float32Array;
  readonly names: string[] = [];
  readonly rows: number;
  readonly width: number;
  /** What the next features describe. Their names start with it. */
  subject = '';
  private at = 0;

  constructor(rows: number, width: number) {
    this.rows = rows;
    this.width = width;
    this.values = new Float32Array(rows * width);
  }

  put(name: string, value: number): void {
    if (this.at < this.width) this.names.push(`${this.subject}.${name}`);
    this.values[this.at++] = value;
  }

  putFlag(name: string, flag: boolean): void {
    this.put(name, flag ? 1 : 0);
  }

  putShare(name: string, part: number, whole: number): void {
    this.put(name, whole > 0 ? part / whole : 0);
  }

  /** Copies the first columns of a row of another table, with their names. */
  putRow({ values, names, width }: FeatureTable, row: number, columns: number = width): void {
    if (this.at < this.width) this.names.push(...names.slice(0, columns));
    this.values.set(
      columns === values.length ? values : values.subarray(row * width, row * width + columns),
      this.at,
    );
    this.at += columns;
  }

  /** Fails when the row is not exactly full, which would shift every feature after it. */
  endRow(row: number): void {
    const filled = this.at - row * this.width;
    if (filled !== this.width)
      throw new Error(`A row has ${filled} features where ${this.width} were declared`);
  }
}
