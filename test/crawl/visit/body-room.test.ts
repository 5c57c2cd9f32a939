import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { BodyRoom } from '../../../shared/crawl/visit/body-room.ts';

test('a full room lets bodies in, in order, only as others leave or turn out small', async () => {
  const room = new BodyRoom(1000);
  const places = [];
  for (const name of 'abc') void room.enter().then((place) => places.push({ name, ...place }));
  const inside = () => setImmediate().then(() => places.map(({ name }) => name).join(''));

  expect(await inside()).toBe('a');
  places[0].weigh(600);
  expect(await inside()).toBe('ab');
  places[1].weigh(600);
  expect(await inside()).toBe('ab');
  places[0].leave();
  expect(await inside()).toBe('abc');
});
