import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addSettingFlags, givenSettings } from '../../cli/setting-flags.ts';
import { settingsSchema, validate } from '../../shared/schema/settings.ts';

test('flags give only the settings that were typed', () => {
  const typed = '--max-pages 5 --languages ja,en --exclude a{1,2} --exclude b --office'.split(' ');
  const command = addSettingFlags(new Command(), settingsSchema).parse(typed, { from: 'user' });
  expect(givenSettings(command.opts(), settingsSchema)).toEqual({
    maxPages: 5,
    languages: ['ja', 'en'],
    exclude: ['a{1,2}', 'b'],
    office: true,
  });
});

test('every wrong setting is named in one error', () => {
  expect(() => validate(settingsSchema, { delay: -1, include: ['('], dept: 2 }, 'job.yaml')).toThrow(
    /^job.yaml: include.0: expected a regular expression; delay: .*; Unrecognized key: "dept"/,
  );
});
