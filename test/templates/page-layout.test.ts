import { expect, test } from 'vitest';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { areaAt } from '../../shared/page/layout/areas.ts';
import { isAudited } from '../../shared/templates/audit.ts';
import { layOutPage, lookupHolds } from '../../shared/templates/page-layout.ts';
import {
  LAYOUT_SETTINGS,
  links,
  SITE,
  sentences,
  sharedRenderer,
  siteLayouts,
  styledPage,
} from '../support/layouts.ts';

const renderer = sharedRenderer();

const CSS = `.row{display:flex;gap:40px}.b{flex:0 0 240px}.top{background:#246}.tip{display:none}.open .tip{display:block}
  .home h1{display:none}.line{display:block}.reader{position:absolute;left:-9999px}.upright .row{display:block}
  @media print{.screen{display:none}}.screen:hover{display:none}`;

function post({ number = 1, items = 5, banner = '', more = '', bodyClass = '' } = {}) {
  return styledPage(
    `<body class="page-${number} ${bodyClass}"><div class="top">Masthead</div>${banner}
     <div class="row"><div class="a" id="post-${number}"><h1>Post ${number}</h1><p>${sentences('Story', 8)}</p>
     <span class="line">Byline</span><span class="reader">Spoken</span>${more}</div>
     <div class="b"><p>${sentences('About', 3)}</p>${links('Archive', items)}</div></div><div class="end">Imprint</div>`,
    `Post ${number}`,
  );
}

const gallery = styledPage(
  `<table><tr><td><form>${sentences('Picture')}</form></td></tr></table><section>More</section>`,
);

test("a hit has its template's geometry, through longer lists, optional blocks and numbered names", async () => {
  const site = siteLayouts(renderer, CSS);
  const first = await site.layOut(post());
  const later = await site.layOut(
    post({
      number: 207,
      items: 30,
      banner: '<div class="notice">Closed</div>',
      more: `<h2>Next</h2><p>${sentences('Extra')}</p>`,
    }),
  );
  expect([first.layout, later.layout, later.templateId]).toEqual(['rendered', 'cached', first.founded.id]);
  const texts = ['Masthead', 'Closed', 'Post 207', 'Story', 'Extra', 'About', 'Archive 29', 'Imprint'];
  expect(texts.map(later.role)).toEqual([
    'header',
    'header',
    'title',
    'main',
    'main',
    'sidebar',
    'sidebar',
    'footer',
  ]);
  expect(later.area('Archive 29').rect).toEqual(first.area('Archive 4').rect);
});

test('a hit hides what the stylesheets would hide on that page, whatever the founder had', async () => {
  const site = siteLayouts(renderer, CSS);
  expect((await site.layOut(post({ bodyClass: 'home' }))).isHidden('Post 1')).toBe(true);
  const more =
    '<p class="tip">(tip)</p><div class="open"><p class="tip">(open)</p></div><p class="screen">(screen)</p>';
  const later = await site.layOut(post({ more: `${more}<p><span class="reader">(reader)</span></p>` }));
  expect(later.layout).toBe('cached');
  const texts = ['Post 1', '(tip)', '(open)', '(screen)', '(reader)', 'Spoken'];
  expect(texts.filter(later.isHidden)).toEqual(['(tip)', '(reader)', 'Spoken']);
  expect(later.areas.display.get(later.find('Byline').parent)).toBe('block');
});

const NOTES =
  '<p class="note">(note)</p><p class="part-1">(one)</p><p class="part-2">(two)</p><p class="tip">(tip)</p>';
const withStyle = (css) => post({ more: `${NOTES}<style>${css}</style>` });

test.each([
  ['.note{display:none}', '', 'rendered', ['(tip)']],
  ['.note{position:absolute;left:-9999px}', '', 'rendered', ['(tip)']],
  ['', '.note{visibility:hidden}', 'rendered', ['(note)', '(tip)']],
  ['.note{display:none}', '@media print{.note{display:none}}', 'rendered', ['(tip)']],
  ['', 'p.tip{display:block}', 'rendered', []],
  ['p.tip{display:block}', '', 'cached', ['(tip)']],
  ['.part-1{display:none}', '.part-2 { display: none }', 'cached', ['(two)', '(tip)']],
  ['.note{color:red}', '.note{display:flex}.absent{display:none}', 'cached', ['(tip)']],
])(
  'after a founder with the style "%s", a page with "%s" hides only its own',
  async (first, own, layout, hidden) => {
    const site = siteLayouts(renderer, CSS);
    await site.layOut(withStyle(first));
    const page = await site.layOut(withStyle(own));
    expect([page.layout, ['(note)', '(one)', '(two)', '(tip)'].filter(page.isHidden)]).toEqual([
      layout,
      hidden,
    ]);
    expect((await site.layOut(withStyle(own))).layout).toBe('cached');
  },
);

test.each([
  ['hiding', 'plain', 'rendered', false],
  ['plain', 'hiding', 'rendered', true],
  ['hiding', 'common', 'rendered', false],
  ['page-1', 'page-2', 'cached', false],
])(
  'after a founder that links %s.css, a page that links %s.css hides only its own',
  async (first, own, layout, isHidden) => {
    const stylesheets = { [`${SITE}/hiding.css`]: '.note{display:none}' };
    const site = siteLayouts({ render: (request) => renderer.render({ ...request, stylesheets }) });
    const html = (name) =>
      `<link rel=stylesheet href=common.css><link rel=stylesheet href=${name}.css>${post({ more: NOTES })}`;
    await site.layOut(html(first));
    const page = await site.layOut(html(own));
    expect([page.layout, page.isHidden('(note)')]).toEqual([layout, isHidden]);
  },
);

test('a hit hides text for screen readers and off the page, though its founder had none', async () => {
  const site = siteLayouts(
    renderer,
    `${CSS}.speck{position:absolute!important;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)}
     .above{position:absolute;top:-999em}.back{position:static}.near{position:absolute;left:-5px}`,
  );
  await site.layOut(post());
  const more = `<p><b class="speck">(speck)</b><b class="above">(above)</b><b class="above back">(back)</b>
    <b class="near">(near)</b><b style="position:absolute;left:-9999px">(attribute)</b></p>`;
  const page = await site.layOut(post({ more }));
  const hidden = ['(speck)', '(above)', '(back)', '(near)', '(attribute)'].filter(page.isHidden);
  expect([page.layout, hidden]).toEqual(['cached', ['(speck)', '(above)', '(attribute)']]);
});

test('the items of a flex or grid container are blocks on a hit, though its founder had none', async () => {
  const site = siteLayouts(renderer, `${CSS}.facts{display:grid}`);
  await site.layOut(post());
  const more = `<p class="facts"><span>(grid)</span></p><p style="display:flex"><span>(flex)</span></p><p><span>(plain)</span></p>`;
  const { layout, areas, find } = await site.layOut(post({ more }));
  const displays = ['(grid)', '(flex)', '(plain)'].map((text) => areas.display.get(find(text).parent));
  expect([layout, ...displays]).toEqual(['cached', 'block', 'block', undefined]);
});

test.each([
  ['fixed', 'form'],
  ['static', 'main'],
])(
  'unnamed text about cookies whose position is %s has the role %s, on a hit too',
  async (position, role) => {
    const site = siteLayouts(renderer, `.x{position:${position};bottom:0}`);
    const html = styledPage(
      `<h1>Tides</h1><p>${sentences('Ebb', 2)}</p><div class="x">${sentences('Our use of cookies', 2)}</div>`,
    );
    const pages = [await site.layOut(html), await site.layOut(html)];
    expect(pages.map((page) => [page.layout, page.role('Ebb'), page.role('cookies')])).toEqual([
      ['rendered', 'main', role],
      ['cached', 'main', role],
    ]);
  },
);

test('a form inside a visual area keeps its controls and its rectangle on a hit', async () => {
  const site = siteLayouts(renderer, CSS);
  const html = post().replace(
    'Masthead',
    'Masthead <form style="display:inline"><input><button>Go</button></form>',
  );
  const [first, later] = [await site.layOut(html), await site.layOut(html)];
  const input = later.find('Go').parent.prev;
  expect([later.layout, areaAt(later.areas, input)]).toEqual(['cached', first.area('Go')]);
  expect(first.area('Go')).toMatchObject({ role: 'form', rect: { height: expect.any(Number) } });
});

test('rules are read from a stylesheet on another host', async () => {
  const html = (more) =>
    `<link rel=stylesheet href="http://cdn.localhost/a.css"><p>${sentences('Story')}</p>${more}`;
  const stylesheets = { 'http://cdn.localhost/a.css': '.tip{display:none}' };
  const site = siteLayouts({ render: (request) => renderer.render({ ...request, stylesheets }) });
  await site.layOut(html(''));
  const later = await site.layOut(html('<p class="tip">(tip)</p>'));
  expect([later.layout, later.isHidden('(tip)')]).toEqual(['cached', true]);
});

test.each([
  ['another skeleton', gallery, {}],
  ['other stylesheets', post().replace('site.css', 'other.css'), {}],
  [
    'much text where the template has no place',
    post({ banner: `<section>${sentences('New', 30)}</section>` }),
    {},
  ],
  ['another permitted coherence', post(), { coherence: 9 }],
])('a page with %s is a miss', async (_, html, settings) => {
  const site = siteLayouts(renderer, CSS);
  await site.layOut(post());
  expect((await site.layOut(html, settings)).layout).toBe('rendered');
  expect(new Set(site.templates.map(({ id }) => id)).size).toBe(2);
});

test("a template of another segmenter's version is not used", async () => {
  const site = siteLayouts(renderer, CSS);
  await site.layOut(post());
  site.templates[0].version--;
  expect((await site.layOut(post())).layout).toBe('rendered');
});

test('an audit that agrees founds nothing, and one that disagrees splits the template', async () => {
  const site = siteLayouts(renderer, CSS);
  const { templateId } = await site.layOut(post());
  const sound = await site.layOut(post({ number: 2 }), { auditPercent: 100 });
  expect(sound).toMatchObject({
    layout: 'rendered',
    templateId,
    audit: { agreement: 1 },
    founded: undefined,
  });

  const split = await site.layOut(post({ bodyClass: 'upright' }), { auditPercent: 100 });
  expect(split.audit.agreement).toBeLessThan(0.95);
  expect(split.founded.id).not.toBe(templateId);
  expect(await site.layOut(post({ number: 3, bodyClass: 'upright' }))).toMatchObject({
    layout: 'cached',
    templateId: split.founded.id,
  });
  expect(await site.layOut(post({ number: 4 }))).toMatchObject({ layout: 'cached', templateId });
});

test('the audited share of URLs is the one asked for', () => {
  const urls = Array.from({ length: 20_000 }, (_, number) => `${SITE}/${number}.html`);
  expect(urls.filter((url) => isAudited(url, 0))).toEqual([]);
  expect(urls.filter((url) => isAudited(url, 5)).length / urls.length).toBeCloseTo(0.05, 2);
});

test('past the bound on templates a miss takes the DOM-only path and says so, and hits go on', async () => {
  const site = siteLayouts(renderer, CSS, { maxTemplatesPerSite: 1 });
  await site.layOut(post());
  expect(await site.layOut(gallery)).toMatchObject({
    layout: 'dom',
    detail: expect.stringContaining('limit of templates'),
  });
  expect((await site.layOut(post())).layout).toBe('cached');
});

test('a failed render gives its reason on a miss, and leaves a hit a hit', async () => {
  const site = siteLayouts(renderer, CSS);
  await site.layOut(post());
  const failed = (html) =>
    layOutPage({
      url: SITE,
      dom: parseHtml(html),
      templates: site.templates,
      settings: { ...LAYOUT_SETTINGS, auditPercent: 100 },
      rendering: { kind: 'failed', reason: 'out of budget' },
    });
  expect(failed(gallery)).toMatchObject({ layout: 'dom', detail: 'out of budget' });
  expect(failed(post()).layout).toBe('cached');
});

test('a page too large to render takes the DOM-only path and says so', async () => {
  const page = await siteLayouts(undefined).layOut('<p>x'.repeat(100_001));
  expect(page).toMatchObject({ layout: 'dom', detail: 'the page has over 200000 nodes' });
});

test('`always` renders a known template without founding it again, and `never` needs no browser', async () => {
  const site = siteLayouts(renderer, CSS, { render: 'always' });
  const { templateId } = await site.layOut(post());
  expect(await site.layOut(post())).toMatchObject({ layout: 'rendered', templateId, founded: undefined });
  expect((await siteLayouts(undefined, CSS, { render: 'never' }).layOut(post())).layout).toBe('dom');
});

test('the same page gives the same template and areas every time', async () => {
  const [one, other] = [
    await siteLayouts(renderer, CSS).layOut(post()),
    await siteLayouts(renderer, CSS).layOut(post()),
  ];
  expect(other.founded).toEqual(one.founded);
  expect(other.areas.areas).toEqual(one.areas.areas);
});

test('a lookup holds only while templates founded since could not change the result', async () => {
  const pages = [
    post(),
    gallery,
    post({ bodyClass: 'upright' }),
    post({ banner: '<div class="notice">Closed</div>' }),
  ];
  const founded = [];
  for (const [index, html] of pages.entries()) {
    founded.push({ ...(await siteLayouts(renderer, CSS).layOut(html)).founded, id: `t${index}` });
  }
  const verdicts = new Set();
  for (const html of pages) {
    for (const maxTemplatesPerSite of [2, 9]) {
      const settings = { ...LAYOUT_SETTINGS, maxTemplatesPerSite };
      const run = (templates) => layOutPage({ url: SITE, dom: parseHtml(html), templates, settings });
      for (const known of [[], ...founded.map((template) => [template])]) {
        for (const added of founded.filter((template) => !known.includes(template))) {
          const [{ lookup, ...early }, { lookup: _, ...late }] = [run(known), run([...known, added])];
          verdicts.add(lookupHolds(lookup, [added]));
          if (lookupHolds(lookup, [added]))
            expect([late.kind, late.templateId]).toEqual([early.kind, early.templateId]);
        }
      }
    }
  }
  expect(verdicts.size).toBe(2);
});

test('every tab is kept and a struck price is known, on a hit as on a render', async () => {
  const css = `${CSS} .g div[class*=language-]{display:none}.g div[class*=language-].active{display:block}
    .was,.offer span{text-decoration:line-through}.offer .now{text-decoration:none}`;
  const more = `<div class="g"><div><input type="radio" checked><input type="radio"></div><div>
    <div class="language-sh active"><pre>npm add</pre></div><div class="language-js"><pre>yarn add</pre></div></div></div>
    <p class="offer"><span>Eighty</span> <span class="now">Seventy</span></p>`;
  const site = siteLayouts(renderer, css);
  await site.layOut(post());
  const pages = [await site.layOut(post({ more })), await site.layOut(post({ more }), { render: 'always' })];
  expect(pages.map(({ layout }) => layout)).toEqual(['cached', 'rendered']);
  for (const { isHidden, areas, find } of pages) {
    expect(['npm add', 'yarn add'].filter(isHidden)).toEqual([]);
    expect([...areas.struck]).toEqual([find('Eighty').parent]);
  }
});

test('a page that is cloaked part by part until its scripts run keeps its text, on a hit as on a render', async () => {
  const parts = ['One', 'Two', 'Three', 'Four'];
  const html = styledPage(
    `<div class="part">${parts.map((word) => `<div class="part"><p>${sentences(word)}</p></div>`).join('')}</div>`,
  );
  const site = siteLayouts(renderer, '.part{visibility:hidden}');
  const pages = [await site.layOut(html), await site.layOut(html)];
  expect(pages.map(({ layout, isHidden }) => [layout, parts.filter(isHidden)])).toEqual([
    ['rendered', []],
    ['cached', []],
  ]);
});
