/** A document's content as HTML, with the properties that it states. */
export interface OfficeContent {
  body: string;
  title?: string;
  author?: string;
  language?: string;
}
