import type { Command } from 'commander';
import { discoverySettings } from '../../shared/schema/discovery-settings.ts';
import { crawlCommand } from '../crawl-command.ts';
import type { DiscoverFlags } from '../discover-run.ts';
import { addSettingFlags } from '../setting-flags.ts';

export const command: Command = addSettingFlags(
  crawlCommand('discover')
    .usage(
      '<seed...> --topic <words|file> --out <dir> [options]\n       sitefold discover <dir> --query-for <form> [--terms <list|file>]',
    )
    .option('--topic <words|file>', 'Words that describe the topic, or a text file of them')
    .option(
      '--examples <file>',
      'Labelled pages to learn the topic from: a CSV file with label (yes or no), and text or url',
    ),
  discoverySettings.omit({ topic: true, examples: true }),
)
  .option(
    '--query-for <form>',
    "Write a query for a finding, given by its ID, its rank or its page's URL, to standard output or --out",
  )
  .option(
    '--terms <list|file>',
    "With --query-for: what to search for, with commas or one a line (default: the topic's words)",
  )
  .option('--field <name>', 'With --query-for: the field that takes the terms (default: the likeliest)')
  .action(async (sources: string[], flags: DiscoverFlags) => {
    const { runDiscovery, writeFormQuery } = await import('../discover-run.ts');
    await (flags.queryFor === undefined ? runDiscovery : writeFormQuery)(sources, flags);
  });
