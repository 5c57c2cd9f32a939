import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };

/** What the top-level help says of a command, so that it need not load any. */
interface Listing {
  synopsis: string;
  description: string;
  load(): Promise<{ command: Command }>;
}

/** In the order of the help and the reference. */
const COMMANDS: Record<string, Listing[]> = {
  'Make a collection:': [
    {
      synopsis: 'crawl [options] <seed...>',
      description: 'Crawl from seeds and publish a collection',
      load: () => import('./commands/crawl.ts'),
    },
    {
      synopsis: 'discover [options] <seed...>',
      description: 'Find the sites on a topic, and the search forms behind them',
      load: () => import('./commands/discover.ts'),
    },
    {
      synopsis: 'build [options] <source...>',
      description: 'Publish a collection from archives, with no network',
      load: () => import('./commands/build.ts'),
    },
    {
      synopsis: 'status [options] [crawl] [url]',
      description: 'Show how far a crawl is, and what it costs on AWS',
      load: () => import('./commands/status.ts'),
    },
    {
      synopsis: 'snapshot [options] <crawl>',
      description: 'Publish what a crawl has so far; it goes on',
      load: () => import('./commands/snapshot.ts'),
    },
    {
      synopsis: 'stop [options] <crawl>',
      description: 'End a crawl early; it publishes what it has',
      load: () => import('./commands/stop.ts'),
    },
    {
      synopsis: 'pull [options] <crawl>',
      description: "Download a stack's collection into a folder; the same command resumes",
      load: () => import('./commands/pull.ts'),
    },
    {
      synopsis: 'push [options] <collection>',
      description: 'Upload a collection to a stack, and show it to Athena; the same command resumes',
      load: () => import('./commands/push.ts'),
    },
  ],
  'Use a collection:': [
    {
      synopsis: 'serve [options] <collection>',
      description: 'Look at a collection, or watch its crawl, in a browser on this machine',
      load: () => import('./commands/serve.ts'),
    },
    {
      synopsis: 'sql [options] <collection> [query]',
      description: "Query a collection's tables and lists",
      load: () => import('./commands/sql.ts'),
    },
    {
      synopsis: 'tables [options] <collection> [table...]',
      description: "List the tables that a site's templates hold, such as a shop's products, or export one",
      load: () => import('./commands/tables.ts'),
    },
    {
      synopsis: 'search [options] <collection> [words...]',
      description: "Rank a collection's search forms, or its pages, for a profile",
      load: () => import('./commands/search.ts'),
    },
    {
      synopsis: 'export [options] <collection>',
      description: "Write a collection's documents in a format that other tools load",
      load: () => import('./commands/export.ts'),
    },
    {
      synopsis: 'verify <collection>',
      description: 'Check a collection against its manifest, its sort orders and its cross-references',
      load: () => import('./commands/verify.ts'),
    },
  ],
  'Read pages without a collection:': [
    {
      synopsis: 'extract [options] <page>',
      description: "Print one page's main text, or everything that a crawl would record of it",
      load: () => import('./commands/extract.ts'),
    },
    {
      synopsis: 'query [options] <file>',
      description: 'Scrape linked data with a query; the same command resumes',
      load: () => import('./commands/query.ts'),
    },
    {
      synopsis: 'prune-cache [options] <days>',
      description: 'Delete old pages and unfinished runs of queries',
      load: () => import('./commands/prune-cache.ts'),
    },
  ],
};

const HELP = 'help [command]';
const FIRST_STEPS = `
To start:
  sitefold crawl https://example.org/ --out corpus --max-pages 50
  sitefold serve corpus

\`sitefold COMMAND --help\` lists a command's flags.`;

/** With the words of a command line, only the command that they name is loaded. */
export async function createProgram(words?: string[]): Promise<Command> {
  const listings = new Map(
    Object.entries(COMMANDS).flatMap(([group, commands]) =>
      commands.map((listing) => [listing.synopsis.replace(/ .*/, ''), { ...listing, group }]),
    ),
  );
  const program = new Command('sitefold')
    .description('Turns a list of seeds into a web collection that you can query and cite.')
    .version(manifest.version, '-V, --version', 'Print the version')
    .helpOption('-h, --help', 'Print this help')
    .commandsGroup('Help:')
    .helpCommand(HELP, "Print a command's help")
    .configureHelp({ subcommandTerm: (command) => listings.get(command.name())?.synopsis ?? HELP })
    .addHelpText('after', FIRST_STEPS)
    .showHelpAfterError('Run `sitefold --help` for the commands.')
    .exitOverride();
  const named = words?.find((word) => listings.has(word));
  for (const [name, { group, description, load }] of listings) {
    const command = !words || name === named ? (await load()).command : new Command(name);
    command.copyInheritedSettings(program).description(description).helpGroup(group);
    program.addCommand(command.showHelpAfterError(`Run \`sitefold ${name} --help\` for its usage.`));
  }
  return program;
}
