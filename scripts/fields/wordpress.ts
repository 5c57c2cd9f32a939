// Checks the fields of a crawled WordPress blog against its own API: node scripts/fields/wordpress.ts COLLECTION BLOG_URL
import { openCollection } from '../../index.ts';
import { textValue } from '../../shared/page/fields/stated/flattening.ts';

interface Post {
  link: string;
  date: string;
  title: { rendered: string };
  _embedded: { author: { name: string }[]; 'wp:term': { name: string; taxonomy: string }[][] };
}

const [folder, blog] = process.argv.slice(2);
if (!folder || !blog)
  throw new Error("Give a collection's folder, and the URL of the blog that it is a crawl of.");
const posts: Post[] = await (await fetch(new URL('wp-json/wp/v2/posts?per_page=100&_embed', blog))).json();
await using collection = await openCollection(folder);
let [right, checked] = [0, 0];
for (const { link, date, title, _embedded: related } of posts) {
  const wanted = {
    title: [textValue(title.rendered)],
    date: [new Date(`${date}Z`).toLocaleDateString('en-US', { dateStyle: 'long', timeZone: 'UTC' })],
    author: related.author.map(({ name }) => name),
    categories: related['wp:term']
      .flat()
      .flatMap(({ name, taxonomy }) => (taxonomy === 'category' ? name : [])),
  };
  const fields = await collection.rows<{ name: string; value: string }>(
    'SELECT name, value FROM fields JOIN documents USING (doc_id) WHERE record = 0 AND url = ?',
    [link],
  );
  for (const [name, values] of Object.entries(wanted)) {
    const found = fields.filter((field) => field.name === name).map(({ value }) => value);
    checked++;
    if (found.sort().join('\t') === values.sort().join('\t')) right++;
    else console.log(`${link} ${name}: ${JSON.stringify(found)}, not ${JSON.stringify(values)}`);
  }
}
console.log(`${right} of ${checked} values of ${posts.length} posts are right`);
process.exitCode = right === checked && checked > 0 ? 0 : 1;
