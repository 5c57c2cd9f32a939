import { InvalidArgumentError, Option } from 'commander';

export function workersFlag(): Option {
  return new Option('--workers <n>', 'Threads that analyse pages (default: one a core)').argParser((text) => {
    if (!/^[1-9]\d{0,2}$/.test(text)) throw new InvalidArgumentError('Expected a number from 1 to 999.');
    return Number(text);
  });
}

export function proxyFlag(): Option {
  return new Option('--proxy <url>', 'Proxy for every request: http://, https:// or socks5://');
}

export function extensionsFlag(): Option {
  return new Option('--extensions <file>', 'Module with extractors of your own, each of which adds a table');
}

export function reopenFlag(): Option {
  const description =
    'With --stack, go on with this crawl: retry its failures, or take a larger budget or more seeds';
  return new Option('--reopen <id>', description).conflicts('out');
}
