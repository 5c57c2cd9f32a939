/** From the top: a folder imports only those after it. docs/architecture.md says what each holds. */
const ORDER = [
  'hosts',
  'discovery',
  'query',
  'crawl',
  'publish',
  'collection',
  'inputs',
  'schema',
  'templates',
  'browser',
  'page',
  'web',
  'storage',
];

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-file-cycle', {}, { circular: true }),
    { ...forbid('no-folder-cycle', {}, { circular: true }), scope: 'folder' },
    forbid('no-unknown-import', { pathNot: '^examples/' }, { couldNotResolve: true, path: '^\\.' }),
    forbid('known-folders', { path: '^shared/[^/]+/', pathNot: `^shared/(${ORDER.join('|')})/` }, {}),
    ...ORDER.slice(1).map((folder, index) =>
      forbid(
        `${folder}-imports-downwards`,
        { path: `^shared/${folder}/` },
        { path: `^shared/(${ORDER.slice(0, index + 1).join('|')})/` },
      ),
    ),
    forbid(
      'shared-imports-no-entry-point',
      { path: '^shared/' },
      { path: '^(cli/|functions/|infra/|[^/]+\\.ts$)' },
    ),
    forbid(
      'only-hosts-choose-a-store',
      { path: '^shared/', pathNot: '^shared/(hosts|storage)/' },
      { path: '^shared/storage/(local|aws)/' },
    ),
    forbid('page-is-pure', { path: '^shared/page/' }, { path: '^shared/(web|storage)/' }),
    forbid('product-stands-alone', { pathNot: '^(harness|scripts|test)/' }, { path: '^harness/' }),
    forbid('nothing-imports-tests', { pathNot: '^test/' }, { path: '^test/' }),
    forbid('nothing-imports-scripts', { pathNot: '^scripts/' }, { path: '^scripts/' }),
  ],
  options: {
    tsPreCompilationDeps: true,
    exclude: 'node_modules|^test/fixtures|^examples/sites',
  },
};
