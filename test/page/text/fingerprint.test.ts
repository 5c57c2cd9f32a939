import { expect, test } from 'vitest';
import { SKETCH_LENGTH, sketchOf } from '../../../shared/page/text/fingerprint.ts';

const words = (from, to) => Array.from({ length: to - from }, (_, n) => `w${from + n}`).join(' ');
const kanji = (from, to) =>
  String.fromCharCode(...Array.from({ length: to - from }, (_, n) => 0x4e00 + from + n));
const agreement = (a, b) => {
  const other = sketchOf(b);
  return sketchOf(a).filter((value, place) => value === other[place]).length / SKETCH_LENGTH;
};

test.each([words, kanji])(
  'agreement estimates the share of common shingles, with or without spaces',
  (text) => {
    const mean = (shift) =>
      Array.from({ length: 20 }, (_, n) => n * 1000).reduce(
        (sum, at) => sum + agreement(text(at, at + 303), text(at + shift, at + shift + 303)) / 20,
        0,
      );
    expect(mean(10)).toBeCloseTo(290 / 310, 1);
    expect(mean(100)).toBeCloseTo(200 / 400, 1);
    expect(mean(400)).toBe(0);
  },
);

test('case, punctuation and spacing do not count', () => {
  expect(sketchOf('One, two;\nTHREE four five')).toEqual(sketchOf('one two three  four five.'));
});

test('short texts that differ do not agree through their empty places', () => {
  expect(agreement('Contact us', 'About us')).toBe(0);
  expect(sketchOf(' … ')).toEqual([]);
});
