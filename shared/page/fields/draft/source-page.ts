import type { Document } from '../../dom/dom.ts';
import type { PageAreas } from '../../layout/areas.ts';
import type { Address } from '../stated/address.ts';

/** What fields are read from. */
export interface SourcePage extends Address {
  dom: Document;
  areas: PageAreas;
  /** The text of its `<title>`. */
  title: string;
}
