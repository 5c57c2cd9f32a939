import { describe, expect, it } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { Page } from '../../../shared/page/extractors/page.ts';
import { domAreas } from '../../../shared/page/layout/dom-areas.ts';
import { hideExcepted, selectContent } from '../../../shared/page/main-text/content-selectors.ts';
import { cookBlocks, cookPage } from '../../../shared/page/main-text/cook.ts';
import shipped from '../../../shared/page/main-text/main-text.model.json' with { type: 'json' };
import { finishPage } from '../../../shared/page/main-text/main-text.ts';
import { loadModel } from '../../../shared/page/main-text/model.ts';
import { textQuality } from '../../../shared/page/main-text/text-quality.ts';
import { settingsSchema, validate } from '../../../shared/schema/settings.ts';
import { article, cook, extract, extractSite, FRAMES, prose } from '../../support/pages.ts';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const paragraphs = (from, count) => times(count, (at) => `<p>${prose(from + at)}</p>`).join('');

describe('the headline opens the main text and the Markdown', () => {
  const body = paragraphs(1, 4);
  it.each([
    [
      "under the site's logo",
      `<header><h1 class=logo><a href=/>Notes</a></h1></header><main><h1>The mill</h1>${body}</main>`,
    ],
    ['in a banner above the content', `<header><h1>The mill</h1></header><main>${body}</main>`],
    ['after a line of the content', `<main><p>${prose(9)}</p><h1>The mill</h1>${body}</main>`],
    ['as a lower heading', `<h1><a href=/>Notes</a></h1><div><h3>The mill</h3>${body}</div>`],
    ['in a cell', `<table><tr><td><b>The mill</b><tr><td>${body}</table>`],
  ])('%s', (_, html) => {
    const { mainText, markdown } = extract(`<title>The mill | Notes</title>${html}`);
    expect(mainText).toMatch(/^The mill\nThe /);
    expect(markdown).toMatch(/^# (\*\*)?The mill(\*\*)?\n\nThe /);
  });

  it('with all of its lines', () => {
    const { markdown } = extract(`<title>The mill</title><main><h1>A walk to<br>The mill</h1>${body}</main>`);
    expect(markdown).toMatch(/^# A walk to The mill\n\nThe /);
  });

  it('and a heading that every page of the site has is none', () => {
    const pages = times(
      5,
      (page) =>
        `<title>Parish Notes</title><div><h1>Parish Notes</h1></div><div><h2>Walk ${page}</h2>${paragraphs(10 * page, 3)}</div>`,
    );
    expect(extractSite(pages).map(({ markdown }) => markdown.split('\n')[0])).toEqual(
      times(5, (page) => `# Walk ${page}`),
    );
  });
});

it.each(['post-body comment-enabled', 'comment', 'sidebar-layout share-target'])(
  'a long article is whole inside a wrapper of the class "%s"',
  (classes) => {
    const html = FRAMES['named divs'](
      `<h1>Mills</h1>${paragraphs(1, 2)}<div class="${classes}">${paragraphs(3, 120)}</div>`,
    );
    expect(extract(html).mainText).toBe(['Mills', ...times(122, (at) => prose(at + 1))].join('\n'));
  },
);

it.each(Object.keys(FRAMES))("a chapter's page of %s keeps its list of sections", (frame) => {
  const sections = times(5, (at) => `3.${at + 1} Wheels of kind ${at}`);
  const list = sections.map((name, at) => `<li><a href=s${at}.html>${name}</a>`).join('');
  const { mainText } = extract(FRAMES[frame](`<h1>3 Wheels</h1><ul class=toc>${list}</ul>`));
  expect(mainText).toBe(['3 Wheels', ...sections].join('\n'));
});

describe("a product's page", () => {
  const teasers = times(
    4,
    (at) =>
      `<div class=card><a href=/p/${at}><img src=${at}.jpg>Other kettle ${at}</a><p>${at + 71},00 €</p></div>`,
  );
  const product = (at) =>
    FRAMES.landmarks(`<div><h1>Wasserkocher K${at}</h1><div class=buy><div class=price>${at + 20},90 €</div>
      <form><input name=menge value=1><button>In den Warenkorb</button></form></div></div>
      <div><p>${prose(at)}</p><table><tr><th>Leistung<td>2200 W<tr><th>Farbe<td>Weiß</table><p>Hersteller: Mühle</p></div>
      <div>${teasers.join('')}</div>`).replace('Parish Notes', `Wasserkocher K${at} | Laden`);

  it('keeps its name, its price and the specifications that the whole shop shares, but no other price', () => {
    for (const [at, { mainText }] of extractSite(times(10, product)).entries()) {
      expect(mainText).toMatch(new RegExp(`^Wasserkocher K${at}\n${at + 20},90 €\n`));
      expect(mainText).toContain('Leistung\t2200 W\nFarbe\tWeiß\nHersteller: Mühle');
      expect(mainText).not.toContain('71,00');
    }
  });

  it('is of the kind product', () => {
    const marked =
      '<meta property=og:type content=product><script type=application/ld+json>{"@type":"Product"}</script>';
    expect(cook(marked + product(1)).kind).toBe('product');
    expect(cook(`<meta property=og:type content=article>${article(paragraphs(3, 12))}`).kind).toBe('article');
  });
});

describe("a job's selectors", () => {
  const html = `${article('<p class=ad>Buy our flour, which is the finest in the valley.</p><p>Rye <span class=ad>(on offer) </span>is dark.</p>')}
    <div class=hours>Open daily</div>`;
  function mainTextBy(...selectors) {
    const [url, dom] = ['http://www.mill.test/a', parseHtml(html)];
    const selection = selectContent(validate(settingsSchema, { selectors }, 'job').selectors, dom, url);
    const cooked = cookBlocks(new Page(url, dom, hideExcepted(domAreas(dom), selection)), selection);
    expect(cooked.text).toContain('Rye (on offer) is dark.');
    return finishPage(cooked).mainText;
  }
  const withoutAds = `The old mill\n${prose(1)}\nRye is dark.\n${prose(2)}`;

  it('say what is content, under the headline', () => {
    expect(mainTextBy({ content: '.hours' })).toBe('The old mill\nOpen daily');
    expect(mainTextBy({ content: 'article, .hours', except: '.ad' })).toBe(`${withoutAds}\nOpen daily`);
  });

  it('leave a page that has no such content to the model', () => {
    expect(mainTextBy({ content: '#none', except: '.ad' })).toBe(withoutAds);
  });

  it.each(['mill.test', 'https://WWW.mill.test/', '.test', '*.mill.test'])('hold on the site %s', (site) => {
    expect(mainTextBy({ site: 'other.test', content: 'nav' }, { site, except: '.ad' })).toBe(withoutAds);
  });

  it.each([
    [{ content: 'div[' }, /selectors.0.content: expected a CSS selector/],
    [{ except: 'p:nonsense' }, /selectors.0.except: expected a CSS selector/],
    [{ site: 'mill.test/shop', content: 'p' }, /expected a host/],
    [{ site: 'mill.test' }, /expected content, except or both/],
  ])('are refused as %j', (rule, message) => {
    expect(() => mainTextBy(rule)).toThrow(message);
  });
});

it.each(['block', 'context'])('a model whose %s stage was trained on other features is refused', (stage) => {
  const [first, second, ...rest] = shipped[stage].names;
  const model = loadModel({ ...shipped, [stage]: { ...shipped[stage], names: [second, first, ...rest] } });
  const dom = parseHtml(article(''));
  expect(() => cookPage(dom, domAreas(dom), 'http://mill.test/', model)).toThrow(
    `The main-text model has ${second} as feature 0, where the code has ${first}.`,
  );
});

it('words, repetition and link density are measured on the main text', () => {
  expect(textQuality('one two three four five\none two three four five\n潮と月')).toEqual({
    words: 13,
    lineRepetition: 0.469,
    ngramRepetition: 0.111,
  });
  expect(textQuality('')).toEqual({ words: 0, lineRepetition: 0, ngramRepetition: 0 });
  const { mainText, linkDensity } = extract(article('<p>Mill <a href=/rye>ryes</a> and oats.</p>'));
  expect(linkDensity).toBeCloseTo(4 / mainText.replaceAll('\n', '').length, 3);
});
