import { once } from 'node:events';
import { Command, InvalidArgumentError } from 'commander';
import { catchInterruption } from '../interruption.ts';
import type { ViewerOptions } from '../viewer/server.ts';

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Expected a number from 0 to 65535.');
}

export const command: Command = new Command('serve')
  .argument('<collection>', "The collection's folder; its crawl may still be running")
  .option('--port <n>', 'Port on 127.0.0.1; 0 takes any (default: 7483, or any if that is in use)', parsePort)
  .option('--profile-file <file>', 'Keep search profiles in this file, to share them between collections')
  .action(async (folder: string, options: ViewerOptions) => {
    const { startViewer } = await import('../viewer/server.ts');
    await using viewer = await startViewer(folder, options);
    using interruption = catchInterruption('Closing.');
    console.error(`Showing ${folder}. Open this address, and press Ctrl-C to stop.`);
    console.log(viewer.url);
    await once(interruption.signal, 'abort');
  });
