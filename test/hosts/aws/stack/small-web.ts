import { TABLE_NAMES, TABLES } from '../../../../shared/schema/tables.ts';
import { query } from '../../../support/crawls.ts';
import { servePages } from '../../../support/servers.ts';

const CSS = 'nav { background: #eee } aside { float: right; width: 300px } main { margin-right: 320px }';
const WORDS = 'harbour lantern meadow quartz saddle thimble violet walnut anchor bramble cinder dahlia'.split(
  ' ',
);
const JAPANESE = '今日は天気がよいので、近くの公園まで散歩に出かけました。池のまわりには桜が咲いています。';

function article(name, text, links) {
  const items = links.map((link) => `<li><a href="${link}">See ${link.split('/').at(-1)}</a>`).join('');
  return `<!doctype html><meta charset="utf-8"><title>${name}</title><link rel="stylesheet" href="/site.css">
    <nav><a href="/">Home</a> <a href="/missing">\\N</a></nav><aside><ul>${items}</ul></aside>
    <main><h1>${name}</h1><p>${text}</p></main><footer><form action="/find"><input type="search" name="q"></form></footer>`;
}

/** Two sites on two domains, whose pages link to each other in turn, so that a crawl takes several rounds. */
export async function smallWeb(pagesPerSite) {
  const sites = [{}, {}];
  const servers = await Promise.all(sites.map(servePages));
  const origins = servers.map(({ port }, index) => `http://${['north', 'south'][index]}.localhost:${port}`);
  for (const [index, pages] of sites.entries()) {
    pages['/site.css'] = CSS;
    pages['/'] =
      `<!doctype html><title>Site ${index}</title><table><tr><td><a href="/${WORDS[0]}">Start of site ${index}</a></table>`;
    for (const [number, word] of WORDS.slice(0, pagesPerSite - 1).entries()) {
      const next =
        number + 2 < pagesPerSite
          ? [`${origins[number % 3 === 1 ? 1 - index : index]}/${WORDS[number + 1]}`]
          : [];
      const english = `The ${word} of site ${index} is described here at some length, and is number ${number}. `;
      pages[`/${word}`] = article(word, index === 1 && number === 1 ? JAPANESE : english.repeat(3), next);
    }
  }
  return { seeds: origins.map((origin) => `${origin}/`), servers, sites };
}

/** Every row of every table and list, less times and places in the archive. */
export async function rowsOf(folder) {
  const rows = {};
  for (const name of TABLE_NAMES) {
    const columns = TABLES[name].columns.filter(({ name }) => !/^(fetched_at|warc_)/.test(name));
    rows[name] = await query(
      folder,
      `SELECT ${columns.map(({ name }) => `"${name}"`)} FROM ${name} ORDER BY ALL`,
    );
  }
  return rows;
}
