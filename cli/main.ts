import { CommanderError } from 'commander';
import { InputError, messageOf } from '../shared/errors.ts';
import { createProgram } from './program.ts';

// As in `sitefold sql … | head`: the reader has all that it wants.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await (await createProgram(process.argv.slice(2))).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(`sitefold: ${messageOf(error)}`);
    if (process.env.SITEFOLD_DEBUG) console.error(error);
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}
