import { describe, expect, test } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { extractForms } from '../../../shared/page/forms/forms.ts';

const formsOf = (html) => extractForms(parseHtml(html), 'http://site.test/dir/page?x=1');

describe('reading forms', () => {
  test('a form has its action, its method, and fields with labels and options', () => {
    const [form] = formsOf(`<base href="/base/"><form action="find" method="PoSt">
      <input type="hidden" name="token" value="7"><label for="t">Title</label><input id="t" name="title" value="x">
      <label>Shelf <select name="shelf"><optgroup><option value="1">Maps<option label="Rare">r</optgroup></select></label>
      <input type="radio" name="age" value="o"> Old <input type="radio" name="age" value="n" checked> New
      <input type="password" name="pin" placeholder="PIN" value="secret"><button>Search <b>now</b></button></form>`);
    expect(form).toMatchObject({ index: 0, action: 'http://site.test/base/find', method: 'POST' });
    expect(form.fields).toEqual([
      { name: 'token', type: 'hidden', label: '', value: '7', options: [] },
      { name: 'title', type: 'text', label: 'Title', value: 'x', options: [] },
      { name: 'shelf', type: 'select', label: 'Shelf', options: ['Maps', 'Rare'] },
      { name: 'age', type: 'radio', label: '', value: 'n', options: ['Old', 'New'] },
      { name: 'pin', type: 'password', label: 'PIN', options: [] },
      { name: '', type: 'submit', label: 'Search now', options: [] },
    ]);
  });

  test('a form with no action goes to its own page by GET', () => {
    expect(formsOf('<base href="/b/"><form method="put"></form>')).toMatchObject([
      { action: 'http://site.test/dir/page?x=1', method: 'GET', fields: [] },
    ]);
  });

  test('controls belong to the form that a browser gives them to', () => {
    const forms = formsOf(`<table><form><tr><td>Author<td><input name="author"></tr></form></table>
      <input name="stray"><input name="early" form="b"><form id="b"><input name="own"></form>
      <template><form><input name="inert"></form></template>`);
    expect(forms.map(({ fields }) => fields.map(({ name }) => name))).toEqual([['author'], ['own', 'early']]);
    expect(forms[0].fields[0].label).toBe('Author');
  });

  test('thousands of nested labels and controls are all read', () => {
    const [form] = formsOf(`<form>${'<label><span>x<input name=a>'.repeat(2000)}`);
    expect(form.fields).toHaveLength(2000);
  });
});

const row = (label, control) => `<tr><th>${label}</th><td>${control}</td></tr>`;
const post = (button, ...rows) =>
  `<form method="post" action="/do"><table>${rows.join('')}</table><input type="submit" value="${button}"></form>`;
const box = (name, type = 'text') => `<input type="${type}" name="${name}">`;
const list = (name, ...options) => `<select name="${name}"><option>${options.join('<option>')}</select>`;
const TRAP = '<p style="display: none"><label>Δ<textarea name="ak_hp_textarea"></textarea></label></p>';

test.each([
  [
    'search',
    'a Japanese catalogue',
    post('検索', row('書名', box('f1')), row('著者名', box('f2')), row('出版年', box('f3'))),
  ],
  [
    'search',
    'Japanese conditions',
    post('この条件で探す', row('地域', list('a', '東京', '大阪')), row('予算', list('b', '安い', '高い'))),
  ],
  ['search', 'a Japanese box with no button', '<form><input name="w" placeholder="キーワードを入力"></form>'],
  ['search', 'a German catalogue', post('Suchen', row('Titel', box('ti')), row('Verfasser', box('au')))],
  [
    'search',
    'a box with no name',
    '<form class="flex"><input placeholder="What are you looking for?"><button><svg/></button></form>',
  ],
  [
    'search',
    'flights',
    `<form action="/flights">From ${box('from')} To ${box('to')} Depart ${box('day', 'date')}<button>Find flights</button></form>`,
  ],
  [
    'login',
    'Japanese',
    post('ログイン', row('会員番号', box('f1')), row('パスワード', box('f2', 'password'))),
  ],
  [
    'login',
    'the first of two steps',
    '<form method="post" action="/login"><input type="email" name="username" autocomplete="username"><button>Sign in</button></form>',
  ],
  [
    'registration',
    'Japanese',
    post(
      '登録する',
      row('お名前', box('f1')),
      row('メールアドレス', box('f2')),
      row('パスワード', box('f3', 'password')),
      row('パスワード（確認）', box('f4', 'password')),
    ),
  ],
  [
    'registration',
    'two fields',
    `<form method="post" action="/signup">${box('email', 'email')}<input type="password" name="password" autocomplete="new-password"><button>Create account</button></form>`,
  ],
  [
    'recovery',
    'Japanese',
    `<h1>パスワードをお忘れの方</h1>${post('再設定メールを送信', row('メールアドレス', box('f1')))}`,
  ],
  [
    'contact',
    'Japanese',
    post(
      '確認画面へ',
      row('お名前', box('f1')),
      row('メールアドレス', box('f2')),
      row('お問い合わせ内容', '<textarea name="f3"></textarea>'),
    ),
  ],
  [
    'mailing_list',
    'Japanese',
    `<h2>メールマガジン登録</h2>${post('登録', row('メールアドレス', box('f1')))}`,
  ],
  [
    'mailing_list',
    'with a trap for robots',
    `<form method="post"><label>Email<input type="email" name="input_1"></label><button>Sign up</button>${TRAP}</form>`,
  ],
  [
    'cart',
    'Japanese',
    post('カートに入れる', row('数量', box('f1', 'number')), row('サイズ', list('f2', 'S', 'M'))),
  ],
  [
    'other',
    'a choice of currency',
    `<form method="post" action="/localization">${list('currency', 'EUR', 'JPY')}<button>Update</button></form>`,
  ],
  [
    'other',
    'a Japanese poll',
    post('投票する', row('好きな季節', '<input type="radio" name="a">春<input type="radio" name="a">秋')),
  ],
])('the kind is %s for %s', (kind, _, html) => {
  expect(formsOf(html).map((form) => form.kind)).toEqual([kind]);
});
