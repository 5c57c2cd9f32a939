import { Parser } from 'parse5';
import type { Htmlparser2TreeAdapterMap } from 'parse5-htmlparser2-tree-adapter';

const MAX_REOPENED = 12;

/**
 * The standard opens every unclosed `<font>` or `<b>` again in each later paragraph, so a page that leaves one open in
 * each has a tree the square of its size. This parser opens only the latest few again.
 */
export class BoundedParser extends Parser<Htmlparser2TreeAdapterMap> {
  hasDroppedTags = false;

  override _reconstructActiveFormattingElements(): void {
    const list = this.activeFormattingElements;
    let count = 0;
    let entry = list.newest;
    while (entry && 'element' in entry && !this.openElements.contains(entry.element)) {
      const { older } = entry;
      if (++count > MAX_REOPENED) {
        list.removeEntry(entry);
        this.hasDroppedTags = true;
      }
      entry = older;
    }
    super._reconstructActiveFormattingElements();
  }
}
