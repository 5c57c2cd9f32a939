import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startViewer } from '../../../../cli/viewer/server.ts';
import { serveFolder } from '../../../../harness/folder-server.ts';
import { launchUserBrowser } from '../../../../harness/user-browser.ts';
import { ProfileStore } from '../../../../shared/discovery/search/profile-store.ts';
import { crawl } from '../../../support/crawls.ts';
import { writeSite } from '../site.ts';
import { visitorOf } from '../visitor.ts';

const resources = new AsyncDisposableStack();
let viewer, tab, profiles;
const { texts, content, open, leadingOn, follow, tabTo } = visitorOf(() => ({ tab, viewer }));
const typedIn = (name) => tab.$eval(`[name=${name}]:not([type=hidden])`, ({ value }) => value);
const fill = (name, text) =>
  tab.$eval(`[name=${name}]:not([type=hidden])`, (input, text) => (input.value = text), text);

beforeAll(async () => {
  const { path } = resources.use(await mkdtempDisposable(join(tmpdir(), 'sitefold-test-')));
  writeSite(join(path, 'site'), 'http://127.0.0.1:9');
  using site = await serveFolder(join(path, 'site'));
  const [out, profileFile] = [join(path, 'out'), join(path, 'profiles')];
  await crawl([`http://127.0.0.1:${site.port}/`], {}, { out });
  profiles = resources.adopt(new ProfileStore(profileFile), (store) => store.close());
  viewer = resources.use(await startViewer(out, { port: 0, profileFile }));
  tab = await resources.use(await launchUserBrowser()).newPage();
});
afterAll(() => resources.disposeAsync());

function searchAs(name, words) {
  profiles.set(name);
  return open(`discovery?q=${words}&profile=${name}`);
}

test('a profile is created and saved with a confirmation, and orders an ambiguous query', async () => {
  for (const [name, profession, first] of [
    ['zoo', 'zoologist', 'Jaguar, the cat'],
    ['<b>"garage', 'mechanic', 'Jaguar, the car'],
  ]) {
    await open('discovery?q=jaguar');
    await tab.click('summary::-p-text(New profile)');
    await fill('name', name);
    await follow('Create profile');
    await fill('profession', profession);
    await follow('Save profile');
    expect(await texts('[role=status]')).toEqual([`Saved the profile “${name}”.`]);
    expect((await texts('.results a'))[0]).toBe(first);
  }
});

test('choosing a profile switches to it, and a deleted one stays deleted after Back and a reload', async () => {
  profiles.set('second');
  await searchAs('first', 'jaguar');
  await leadingOn(() => tab.select('select[name=profile]', 'second'));
  await tab.click('summary::-p-text(Delete this profile)');
  await follow('Delete “second”');
  await tab.goBack();
  await tab.reload();
  expect(await content()).toContain('There is no profile named “second”');
  expect([profiles.has('first'), profiles.has('second')]).toEqual([true, false]);
});

test('a click shows on Back, stays with its profile, teaches it, and can be forgotten', async () => {
  await searchAs('learner', 'jaguar');
  const [first, second] = await texts('.results a');
  await follow(second);
  expect(await texts('h1')).toEqual([second]);
  await tab.goBack();
  await tab.waitForSelector('#result-2 small::-p-text(opened)');
  await leadingOn(() => tab.click('header a::-p-text(Discovery)'));
  expect(await texts('[aria-label="Recent clicks"] a')).toEqual([second]);
  await open('discovery?q=jaguar');
  expect(await texts('.results a')).toEqual([second, first]);
  await follow('Forget');
  await open('discovery?q=jaguar');
  expect([await typedIn('profile'), ...(await texts('.results a'))]).toEqual(['learner', first, second]);
});

test('results saved twice are both kept, and Back shows the earlier words with their results', async () => {
  await searchAs('saver', 'jaguar');
  await follow('Save results');
  await follow('Save results');
  expect(await texts('[aria-label="Saved results"] a')).toEqual(['jaguar', 'jaguar (2)']);
  await fill('q', 'gearbox');
  await follow('Search');
  await tab.goBack();
  await tab.waitForSelector('#result-2');
  expect(await typedIn('q')).toBe('jaguar');
});

test('bookmarks and saved results of search forms are kept until they are removed', async () => {
  profiles.set('keeper');
  await open('discovery?in=all-forms&profile=keeper');
  expect(await content()).toMatch(/GET http:\S+\/find · fields: q/);
  await follow('Bookmark');
  await fill('label', 'my forms');
  await follow('Save results');
  expect(profiles.bookmarks('keeper')).toMatchObject([{ title: 'Field guide' }]);
  await open('discovery?profile=keeper');
  await follow('my forms');
  expect(await texts('.results a')).toEqual(['Field guide']);
  await follow('Remove bookmark');
  await follow('Remove');
  expect(await texts('.shelf')).toEqual([]);
});

test('results state their total, and a click between pages repeats and skips none', async () => {
  await searchAs('pager', 'page');
  expect(await content()).toContain('60 results');
  const first = await texts('.results .url');
  await tab.$eval('#result-9 a', ({ href }) => fetch(href).then(() => {}));
  await follow('Next');
  expect(new Set([...first, ...(await texts('.results .url'))]).size).toBe(60);
});

test('a refused form keeps what was typed', async () => {
  await searchAs('wordy', 'jaguar');
  await fill('interests', 'x'.repeat(2001));
  await follow('Save profile');
  expect(await texts('[role=alert]')).toEqual([expect.stringContaining('2000 characters')]);
  expect([await typedIn('q'), await typedIn('interests')]).toEqual(['jaguar', 'x'.repeat(2001)]);
});

test('the profile is a few keys away, and on the first screen of a phone with the results', async () => {
  await searchAs('near', 'page');
  expect(await tabTo('profession')).toBeLessThan(15);
  await tab.setViewport({ width: 360, height: 700 });
  await searchAs('near', 'page');
  for (const selector of ['.profile', '#result-1'])
    expect(await tab.$eval(selector, (part) => part.getBoundingClientRect().top)).toBeLessThan(650);
});
