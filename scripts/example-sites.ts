import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type FolderServer, serveFolder } from '../harness/folder-server.ts';

const ROOT = join(import.meta.dirname, '../examples/sites');

/** Serves each folder of examples/sites as `http://NAME.localhost:PORT/`. */
export async function serveExampleSites(port = 0): Promise<FolderServer & { seeds: string[] }> {
  const names = readdirSync(ROOT);
  const server = await serveFolder(
    ({ headers }) => join(ROOT, names.find((name) => headers.host?.startsWith(`${name}.`)) ?? 'none'),
    { port, rewrite: (html, actual) => html.replaceAll('.localhost/', `.localhost:${actual}/`) },
  );
  return { ...server, seeds: names.map((name) => `http://${name}.localhost:${server.port}/`) };
}
