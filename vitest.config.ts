import { defineConfig } from 'vitest/config';

const STACK = 'test/hosts/aws/stack.test.ts';
/** These drive the entry points from outside: the command line, the library and the viewer. */
const COMMANDS = [
  'test/cli/viewer/**/*.test.ts',
  'test/collection/commands.test.ts',
  'test/crawl/reproducibility.test.ts',
  'test/discovery/commands.test.ts',
  'test/faults/{folders,memory}.test.ts',
  'test/library.test.ts',
  'test/publish/second-publish.test.ts',
  'test/query/command.test.ts',
];

const common = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Many tests wait for servers and browsers, so a third worker still finds room on two cores.
  maxWorkers: 3,
  setupFiles: ['test/support/compile-cache.ts'],
  // Node runs the source as it is, as it does for users, and each file is spared a transform.
  experimental: { viteModuleRunner: false, nodeLoader: false },
};

export default defineConfig({
  test: {
    projects: [
      { test: { ...common, name: 'main', include: ['test/**/*.test.ts'], exclude: [STACK, ...COMMANDS] } },
      { test: { ...common, name: 'commands', include: COMMANDS } },
      // It bundles and deploys every function, and takes minutes by itself.
      { test: { ...common, name: 'stack', include: [STACK] } },
    ],
  },
});
