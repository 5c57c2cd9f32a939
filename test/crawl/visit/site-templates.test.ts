import { expect, test } from 'vitest';
import { crawl, query } from '../../support/crawls.ts';
import { sentences, styledPage } from '../../support/layouts.ts';
import { servePages } from '../../support/servers.ts';

const PAGE = styledPage(`<main><p>${sentences('Bread')}</p><p class="note">${sentences('Salt')}</p></main>`);

test('a later crawl inherits a template until it expires or its stylesheet changes', async () => {
  const pages = { '/': PAGE, '/site.css': '.note{display:none}' };
  const { origin } = await servePages(pages);
  const visit = async (settings, since) => {
    const { out } = await crawl([`${origin}/`], { render: 'miss', auditPercent: 0, ...settings }, { since });
    const [row] = await query(out, 'SELECT * FROM documents JOIN cooked USING (doc_id)');
    return { out, layout: row.layout, detail: row.layout_detail, showsNote: row.main_text.includes('Salt') };
  };
  const first = await visit({});
  expect(first).toMatchObject({ layout: 'rendered', showsNote: false });

  // With no renders allowed, only an inherited template keeps the page off the DOM-only path.
  const noRenders = { maxRendersPerSite: 0 };
  const unmatched = { layout: 'dom', detail: 'maxRendersPerSite was reached', showsNote: true };
  expect(await visit(noRenders, first.out)).toMatchObject({ layout: 'cached', showsNote: false });
  expect(await visit({ ...noRenders, templateDays: 0 }, first.out)).toMatchObject(unmatched);
  pages['/site.css'] = '.note{color:red}';
  expect(await visit(noRenders, first.out)).toMatchObject(unmatched);
});
