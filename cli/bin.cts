#!/usr/bin/env node
// Old versions of Node must be able to parse this file, to say that they are too old.
if (Number.parseInt(process.versions.node, 10) < 24) {
  console.error(`sitefold needs Node 24 or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}
// A crawl takes 300 MB less with these, which can only be set as a process starts. glibc otherwise keeps the space of
// every large buffer in the heap of each thread, and V8 gives the main thread 128 MB for new objects.
const crawls = ['crawl', 'build', 'discover'].indexOf(process.argv[2] || '') >= 0;
// Starting again closes inherited descriptors, such as the one that a shell names for `<(command)`.
const hasDescriptors = process.channel || /\/fd\/\d/.test(process.argv.join(' '));
if (crawls && process.platform === 'linux' && !hasDescriptors && !process.env.MALLOC_MMAP_THRESHOLD_) {
  process.env.MALLOC_MMAP_THRESHOLD_ = String(512 << 10);
  process.env.MALLOC_ARENA_MAX = String(Math.max(2, require('node:os').availableParallelism()));
  const command = [process.execPath, '--max-semi-space-size=16'].concat(
    process.execArgv,
    process.argv.slice(1),
  );
  if (process.execve) process.execve(process.execPath, command, process.env);
}
// Names are looked up in this pool, two at a time by default, so a few dead ones would hold up every other host.
// Loading an ES module starts the pool, which is why this file is not one.
process.env.UV_THREADPOOL_SIZE = process.env.UV_THREADPOOL_SIZE || '64';
require('node:module').enableCompileCache();
void import('./main.ts');
