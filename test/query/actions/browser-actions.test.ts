import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  assert,
  click,
  clickNext,
  defineAction,
  dragSlider,
  dropDownSelect,
  exeScript,
  from,
  if_,
  loadMore,
  loop,
  page,
  paginate,
  parallel,
  S,
  screenshot,
  snapshot,
  submit,
  textInput,
  try_,
  visit,
  waitFor,
  wget,
} from '../../../query.ts';
import { attempt, rowsOf, site } from '../runs.ts';

const shown = async (actions, options) =>
  (
    await rowsOf(
      from()
        .fetch(actions)
        .select({ out: S('#out').text }),
      options,
    )
  ).map(({ out }) => out);

test('a visit waits for the page to come to rest and ends in a snapshot, and the shorthands visit too', async () => {
  const scripted = (links) => `<p id="out"></p><script>setTimeout(async () => {
    out.innerHTML = await (await fetch('/data?' + location.pathname)).text() + '${links}' }, 400)</script>`;
  const { origin } = await site({
    '/a': scripted('<a class="next" href="/b"></a>'),
    '/b': scripted('<a class="item" href="/c"></a>'),
    '/c': scripted(''),
    '/data': ({ url }) => sleep(200, url.search.slice(1)),
  });
  const query = from()
    .visit(`${origin}/a`)
    .visitExplore(S('a.next'))
    .select({ list: S('#out').text })
    .visitJoin(S('a.item'));
  const { rows, metrics } = await attempt(query.select({ item: S('#out').text }));
  expect(rows).toEqual([
    { list: '/a', item: null },
    { list: '/b', item: '/c' },
  ]);
  expect(metrics.browsersStarted).toBe(3);
});

test('explore takes a fragment for another page only when it changes the text', async () => {
  const { origin } = await site({
    '/': `<a href="#top">a</a> <a href="#/two">b</a> <p id="out"></p>
      <script>out.textContent = location.hash === '#/two' ? 'two' : 'one'</script>`,
  });
  const query = from()
    .visit(origin)
    .visitExplore(S('a'))
    .select({ out: S('#out').text });
  expect(await rowsOf(query)).toEqual([{ out: 'one' }, { out: 'two' }]);
});

test('forms are filled and sent, and each chain has cookies of its own', async () => {
  const { origin } = await site({
    '/': `<form action="/to" method="post"><input name="q" value="old"><input name="e"><select name="s"><option>a<option value="2">Two</select>
      <input type="range" name="r" max="200"><button name="go" value="1">Go</button></form>`,
    '/to': ({ body, headers }) => ({
      headers: { 'set-cookie': `last=${body.at(2)}` },
      body: `<p id="out">${body} ${headers.cookie}`,
    }),
    '/who': ({ headers }) => `<p id="out">${headers.cookie}`,
  });
  const chain = [
    visit(origin),
    textInput('input:first', '{_}'),
    textInput('[name=e]', 'new'),
    dropDownSelect('select', 'Two'),
    dragSlider('[name=r]', 25),
    submit('form'),
    snapshot(),
    wget(`${origin}/who`),
  ];
  const rows = await rowsOf(
    from(['aé', 'b'])
      .fetch(chain)
      .select({ out: S('#out').text }),
  );
  expect(rows.map(({ out }) => out)).toEqual([
    'q=a%C3%A9&e=new&s=2&r=50&go=1 undefined',
    'last=a',
    'q=b&e=new&s=2&r=50&go=1 undefined',
    'last=b',
  ]);
});

test('click, exeScript, dragSlider, waitFor, assert, if and a user’s action work on the live page', async () => {
  const { origin } = await site({
    '/': `<p id="out"></p><button hidden onclick="log('hidden')">Go</button><button onclick="log('shown')">Go</button>
      <div id="track" style="width:400px;height:20px"><div id="knob" style="width:20px;height:20px"></div></div>
      <script>const log = (word) => out.append(word + ' ');
      knob.onmousedown = () => { onmouseup = (event) => log(Math.round((event.x - track.offsetLeft) / 4)) }</script>`,
  });
  const width = defineAction('width', async ({ tab }) => void (await tab.evaluate('log(innerWidth)')), {
    browser: true,
  });
  const chain = [
    visit(origin),
    click('button:contains(Go)', { delay: 10 }),
    exeScript('log(element.id + args.word)', { selector: 'div:last', args: { word: "');'" } }),
    exeScript('log(element.hidden)', { selector: 'button:visible' }),
    dragSlider('#track', 75, '#knob'),
    exeScript('setTimeout(() => { log("late"); out.className = "late" }, 300)', { blocking: false }),
    waitFor('.late'),
    assert(S('#out').text.includes('late')),
    if_('.late', exeScript('log("yes")'), exeScript('log("no")')),
    width(),
  ];
  expect(await shown(chain)).toEqual(["shown knob');' false 75 late yes 1280"]);
});

test('clickNext, paginate and loadMore turn pages that scripts make', async () => {
  const { origin } = await site({
    '/tabs':
      '<p id="out"></p><div id="bar"></div><script>(draw = () => bar.innerHTML = [1, 2, 3].map((n) => "<button onclick=\'out.innerText=" + n + ";draw()\'>" + n + "</button>").join(""))()</script>',
    '/next': '<p id="out">1</p><button onclick="this.disabled = ++out.innerText === 3">Next</button>',
    '/stuck': '<p id="out">1</p><button onclick="out.innerText = 2">Next</button>',
    '/more':
      '<p id="out">x</p><button onclick="out.append(\'x\'); this.hidden = out.innerText.length > 3">More</button>',
  });
  const chains = parallel(
    [visit(`${origin}/tabs`), loop([clickNext('button'), snapshot()])],
    [visit(`${origin}/next`), paginate('button')],
    [visit(`${origin}/stuck`), paginate('button')],
    [visit(`${origin}/more`), loadMore('button')],
  );
  expect(await shown(chains)).toEqual(['1', '2', '3', '1', '2', '3', '1', '2', 'xxxx']);
});

test('snapshots and screenshots are found by alias, and saved', async () => {
  const { origin, asked } = await site({
    '/': '<button onclick="this.innerText = 2">1</button><img src="/logo.png">',
  });
  const chain = [
    visit(origin),
    snapshot({ alias: 'before' }),
    click('button'),
    snapshot({ alias: 'after' }),
    screenshot({ alias: 'look' }),
  ];
  const query = from().fetch(chain, { flattenPages: false }).savePages({ name: 'shot', pathKey: 'files' });
  const { rows, folder } = await attempt(
    query.select({ a: page('before').text, b: page('after').text, c: page('look').contentType }),
  );
  expect(rows).toEqual([{ files: ['shot.html', 'shot-1.html', 'shot.png'], a: '1', b: '2', c: 'image/png' }]);
  expect(readFileSync(join(folder, 'pages/shot.png')).toString('latin1', 1, 4)).toBe('PNG');
  expect(asked).toContain('/logo.png');
});

test('a failed action names itself, and leaves the page and a screenshot', async () => {
  const { origin } = await site({ '/': '<p id="out">here</p>' });
  const chains = parallel(
    try_(visit(`${origin}/gone`)),
    try_([visit(origin), waitFor('#never', { timeout: 200 })], { retries: 0 }),
  );
  expect(await rowsOf(from().fetch(chains).select({ error: S.error }))).toEqual([
    { error: `visit: ${origin}/gone answers 404` },
    { error: 'waitFor(#never): it took over 0.2 s' },
  ]);
  const { error, folder } = await attempt(from().fetch([visit(origin), click('#never')]), { retries: 0 });
  const [html, png] = readdirSync(join(folder, 'failures')).map((name) => join(folder, 'failures', name));
  expect(error.message).toBe(
    `clause 1 (fetch): click(#never): no visible element matches on ${origin}/; see ${html} and ${png}`,
  );
  expect(readFileSync(html, 'utf8')).toContain('here');
});

test('the browser keeps to robots.txt, the pace and the address guard', async () => {
  const times = [];
  const unnamed = await site(() => 'private');
  const timed = (body) => () => times.push(performance.now()) && body;
  const { origin, asked } = await site({
    '/robots.txt': 'User-agent: *\nDisallow: /closed',
    '/': timed(
      `<p id="out">open</p><script>for (const url of ['/closed', '/data', '${unnamed.origin}']) fetch(url)</script>`,
    ),
    '/data': timed('data'),
  });
  const chains = parallel(visit(origin), visit(`${origin}/closed`), wget(`${origin}/data`));
  const { rows, notices } = await attempt(from().fetch(chains), { network: 'public', delay: 300 });
  expect(rows).toHaveLength(2);
  expect(notices).toEqual([`no page: visit: robots.txt does not allow ${origin}/closed`]);
  expect([asked.sort(), unnamed.requests]).toEqual([['/', '/data', '/data'], []]);
  expect(Math.min(times[1] - times[0], times[2] - times[1])).toBeGreaterThan(298);
});

test('actions reach open shadow trees and frames, and a snapshot has the frames that they reached', async () => {
  const other = await site({
    '/dir/form': '<form action="found"><input name="q"></form>',
    '/dir/found': ({ url }) => `<a href="item">${url.searchParams.get('q')}</a>`,
    '/ad': '<a href="buy">Buy</a>',
  });
  const { origin } = await site({
    '/': `<p id="out"></p><x-box><template shadowrootmode="open"><button onclick="out.textContent = 'pressed'">Go</button></template></x-box>
      <iframe src="${other.origin}/ad"></iframe><iframe id="search" src="${other.origin}/dir/form"></iframe>`,
  });
  const chain = [visit(origin), click('x-box button'), textInput('[name=q]', 'ash'), submit('[name=q]')];
  const columns = { out: S('#out').text, hits: S('a').texts, link: S('#search a').href };
  expect(await rowsOf(from().fetch(chain).select(columns))).toEqual([
    { out: 'pressed', hits: ['ash'], link: `${other.origin}/dir/item` },
  ]);
});
