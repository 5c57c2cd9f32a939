import { readdirSync } from 'node:fs';
import { Help } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '../../cli/program.ts';
import { build, crawl, InputError } from '../../index.ts';
import { tempFolder } from '../support/folders.ts';

test('the program lists every file of cli/commands, with crawl first', async () => {
  const listed = (await createProgram()).commands.map((command) => `${command.name()}.ts`);

  expect(listed[0]).toBe('crawl.ts');
  expect(listed.toSorted()).toEqual(readdirSync(new URL('../../cli/commands', import.meta.url)).sort());
});

test('the top-level help loads no command, and shows the arguments that each has', async () => {
  const light = await createProgram(['--help']);

  expect(light.commands.flatMap(({ options }) => options)).toEqual([]);
  for (const command of (await createProgram()).commands)
    expect(light.helpInformation()).toContain(`\n  ${new Help().subcommandTerm(command)}  `);
});

test.each(['sql search', 'help sql', '-- sql'])('`sitefold %s` loads sql alone', async (line) => {
  const { commands } = await createProgram(line.split(' '));

  expect(commands.filter(({ options }) => options.length > 0).map((command) => command.name())).toEqual([
    'sql',
  ]);
});

test.each([crawl, build])('the library names a missing folder or a wrong number of workers', async (call) => {
  for (const [options, message] of [
    [undefined, 'with `out`'],
    [{}, 'out: expected a folder'],
    [{ out: tempFolder(), workers: 0 }, 'workers:'],
  ]) {
    const attempt = call('http://127.0.0.1/', options);
    await expect(attempt).rejects.toThrow(InputError);
    await expect(attempt).rejects.toThrow(message);
  }
});
