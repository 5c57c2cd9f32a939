// Crawlee with Readability: fetches a site, follows its links, and writes each page's main text and links.
// Given a file of URLs in place of the site's, it fetches those alone.
import { createWriteStream, readFileSync } from 'node:fs';
import { CheerioCrawler, Configuration, LogLevel, log, ProxyConfiguration } from '@crawlee/cheerio';
import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';

const [start, file, proxy] = process.argv.slice(2);
const output = createWriteStream(file);
const isList = !URL.canParse(start);
let pages = 0;

log.setLevel(LogLevel.OFF);
const crawler = new CheerioCrawler(
  {
    // Left to itself it takes most of a minute to scale up.
    minConcurrency: 8,
    maxConcurrency: 8,
    maxRequestRetries: 0,
    proxyConfiguration: proxy && new ProxyConfiguration({ proxyUrls: [proxy] }),
    async requestHandler({ request, body, $, enqueueLinks }) {
      const links = $('a[href]')
        .map((_, link) => link.attribs.href)
        .get();
      const article = new Readability(parseHTML(String(body)).document).parse();
      output.write(`${JSON.stringify({ url: request.url, text: article?.textContent, links })}\n`);
      pages++;
      if (!isList) await enqueueLinks({ strategy: 'same-origin' });
    },
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run(isList ? readFileSync(start, 'utf8').split('\n') : [start]);
output.end();
console.log(pages);
