import { Command, InvalidArgumentError, Option } from 'commander';
import type { SearchFlags } from '../search-run.ts';

function wholeNumber(text: string): number {
  if (!/^\s*\d+\s*$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

function ranks(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...text.split(',').map(wholeNumber)];
}

export const command: Command = new Command('search')
  .argument('<collection>', "The collection's folder")
  .argument('[words...]', 'What to look for; with none, all findings are ranked')
  .option('--pages', 'Rank documents by their text and anchors, in place of findings')
  .option('--off-topic', 'Include the findings that are probably off the topic')
  .option('--limit <n>', 'Most results', wholeNumber, 20)
  .addOption(
    new Option('--format <format>', 'How rows are printed')
      .choices(['table', 'csv', 'jsonl'])
      .default('table'),
  )
  .option('--profile <name>', 'Whose preferences apply, and who learns; it is made on first use', 'default')
  .option('--profession <text>', "Set the profile's profession")
  .option('--interests <list>', "Set the profile's interests, with commas between them")
  .option(
    '--click <rank>',
    "Record that a result was opened: of this search, or else of the profile's last",
    ranks,
  )
  .option('--bookmark <rank>', 'Bookmark a result, likewise', ranks)
  .option('--save <label>', 'Keep the results under a label, likewise')
  .option('--saved <label>', 'Print the results that were kept under a label')
  .addOption(
    new Option('--list <what>', 'Print what is stored').choices([
      'profiles',
      'bookmarks',
      'saved',
      'history',
    ]),
  )
  .option('--unclick <url>', 'Forget the clicks on a page, and what they taught')
  .option('--unbookmark <url>', "Remove a page's bookmarks")
  .option('--unsave <label>', 'Remove saved results')
  .option('--remove-profile', 'Remove the profile with all that it has learned and kept')
  .option('--profile-file <file>', 'Keep profiles in this file, to share them between collections')
  .action(async (folder: string, words: string[], flags: SearchFlags) => {
    await (await import('../search-run.ts')).runSearch(
      folder,
      words.length > 0 ? words.join(' ') : undefined,
      flags,
    );
  });
