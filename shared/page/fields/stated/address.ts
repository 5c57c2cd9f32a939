/** Where a page is. */
export interface Address {
  url: string;
  /** The absolute form of a URL that the page holds. */
  resolve(href: string): string | undefined;
}
