import { expect, test } from 'vitest';
import { actionOf, isLoginUrl } from '../../../shared/page/access/action-links.ts';

const of = (path, isLoggedIn, label) =>
  actionOf(`https://site.test${path}`, isLoggedIn, { labels: label ? [label] : [] });

test.each([
  '/logout',
  '/de/konto/abmelden/',
  '/users/sign_out',
  '/logout.php?next=/',
  '/wp-login.php?action=logout&_wpnonce=1f',
  '/index.php?title=Special:UserLogout&returnto=Main',
  '/wiki/Spezial:Abmelden',
  '/doku.php?id=start&do=logout',
  '/ucp.php?mode=logout&sid=1',
  '/index.php?route=account/logout',
  '/index.php?option=com_users&task=user.logout',
  '/?logout',
  '/#/logout',
  '/customer/account/logout/',
  `/${encodeURIComponent('ログアウト')}`,
])('%s logs out on any site', (path) => {
  expect(of(path, false)).toBe('logs out');
});

test.each([
  ['/bye', 'Log out (Ann)'],
  ['/s/7', 'Sign out of Harbour'],
  ['/x.html', 'Déconnexion'],
  ['/go?k=1', 'Выйти'],
  ['/u/e', '退出'],
  ['/u/e', 'Cerrar sesión »'],
  ['/u/e', 'ÇIKIŞ YAP'],
  ['/intranet/logout'],
  ['/logout.html'],
  ['/salir'],
  ['/doku.php?id=commands:logout'],
])('%s, labelled %s, logs out where there is a login', (path, label) => {
  expect([of(path, true, label), of(path, false, label)]).toEqual(['logs out', undefined]);
});

test.each([
  '/posts/17/delete',
  '/delete.php?id=4',
  '/account/delete',
  '/index.php?title=Quay&action=edit',
  '/?add-to-cart=12',
  '/cart/add?id=3',
  '/wp-admin/plugins.php?plugin=x&_wpnonce=1f',
])('%s changes something on any site', (path) => {
  expect(of(path, false)).toBe('changes something');
});

test.each([
  ['/notes/quay/delete'],
  ['/topics/9/unwatch'],
  ['/item.php?id=3&x=1', 'Löschen'],
  ['/r/12', 'Remove this item'],
  ['/wp-admin/post-new.php'],
  ['/list?approve=4'],
  ['/index.php?action=watch&v=4'],
])('%s, labelled %s, changes something where there is a login', (path, label) => {
  expect([of(path, true, label), of(path, false, label)]).toEqual(['changes something', undefined]);
});

test.each([
  ['/2024/03/npm-logout/', 'npm-logout'],
  ['/index.php?title=Npm-unpublish', 'Npm-unpublish'],
  ['/doku.php?id=npm-logout', 'npm-logout'],
  ['/#/npm-logout', 'npm-logout'],
  ['/docs/auth/logout', 'Log out'],
  ['/wiki/Logout', 'Logout'],
  ['/wiki/Delete', 'Delete'],
  ['/sql-delete.html', 'DELETE'],
  ['/3/language/delete.html', 'delete'],
  ['/docs/3/api/delete', 'delete'],
  ['/man/3/remove', 'remove'],
  ['/2024/03/delete/', 'Delete'],
  ['/how-to-log-out', 'How to log out'],
  ['/search?q=logout', 'More results'],
  ['/viewtopic.php?t=5', 'Cannot log out on Firefox'],
  ['/viewtopic.php?t=6', 'Remove rust from chains'],
  ['/shop?action=view&id=3', 'Boats'],
  ['/products/lock', 'Lock'],
  ['/watch?v=abc', 'A film'],
])('%s, labelled %s, is a page, with a login or without', (path, label) => {
  expect([of(path, true, label), of(path, false, label)]).toEqual([undefined, undefined]);
});

test('a login page is told by its path or by the parameter that names the page', () => {
  const paths = [
    '/wp-login.php',
    '/users/sign_in',
    '/index.php?title=Special:UserLogin',
    '/doku.php?do=login',
  ];
  const others = ['/npm-login', '/story?next=/login', '/blog'];
  expect([...paths, ...others].filter((path) => isLoginUrl(`https://site.test${path}`))).toEqual(paths);
});
