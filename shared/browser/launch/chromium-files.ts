import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { lstat, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress } from 'node:zlib';
import { unpackTar } from 'modern-tar/fs';
import { FONTS } from './fonts.ts';
import { createScratchFolder } from './scratch-folder.ts';

export interface ShippedChromium {
  executablePath: string;
  /** Gives it its own libraries and fonts, so that a page has the same geometry on every machine. */
  env: Record<string, string>;
}

const FONT_CONFIG = `<?xml version="1.0"?>
<fontconfig>
  <dir prefix="relative">fonts</dir>
  <cachedir prefix="xdg">font-cache</cachedir>
  <match>
    <edit name="family" mode="append_last"><string>Open Sans</string></edit>
  </match>
</fontconfig>
`;

/** A crash would otherwise leave a core dump of a gigabyte. */
const STARTER = '#!/bin/sh\nulimit -c 0\nexec "$FONTCONFIG_PATH/chromium" "$@"\n';

const NEEDED = ['start', 'chromium', 'fonts.conf', 'fonts', 'lib/libnss3.so'];

/**
 * Unpacks the browser and its fonts, once for each user and version. The package's own unpacking writes in place,
 * so a second process can start half a file. Here the folder appears whole, by one rename.
 */
export async function unpackChromium(): Promise<ShippedChromium> {
  const { resolve } = createRequire(import.meta.url);
  const packed = join(resolve('@sparticuz/chromium'), '../../bin');
  const fonts = Object.entries(FONTS).flatMap(([name, files]) =>
    files.map((file) => resolve(`${name}/${file}`)),
  );
  const folder = join(tmpdir(), await folderName([join(packed, 'chromium.br'), ...fonts]));
  if (!isWhole(folder)) await unpack(packed, fonts, folder);
  if ((await lstat(folder)).uid !== process.getuid?.()) throw new Error(`${folder} belongs to another user`);
  return {
    executablePath: join(folder, 'start'),
    env: { LD_LIBRARY_PATH: join(folder, 'lib'), FONTCONFIG_PATH: folder },
  };
}

async function folderName(sources: string[]): Promise<string> {
  const sizes = await Promise.all(sources.map(async (source) => (await stat(source)).size));
  const version = createHash('sha256').update(`${sizes}${FONT_CONFIG}${STARTER}`).digest('hex').slice(0, 12);
  return `sitefold-chromium-${process.getuid?.()}-${version}`;
}

/** Systems that clear old temporary files do so one file at a time. */
function isWhole(folder: string): boolean {
  return NEEDED.every((name) => existsSync(join(folder, name)));
}

async function unpack(packed: string, fonts: string[], folder: string): Promise<void> {
  const scratch = await createScratchFolder();
  const staged = join(scratch.path, 'chromium');
  const inflate = (name: string, target: NodeJS.WritableStream): Promise<void> =>
    pipeline(createReadStream(join(packed, name)), createBrotliDecompress({ chunkSize: 1 << 20 }), target);
  try {
    await mkdir(staged, { mode: 0o700 });
    await inflate('chromium.br', createWriteStream(join(staged, 'chromium'), { mode: 0o700 }));
    for (const name of ['al2023', 'swiftshader', 'fonts']) await inflate(`${name}.tar.br`, unpackTar(staged));
    await installFonts(fonts, staged);
    await writeFile(join(staged, 'start'), STARTER, { mode: 0o700 });
    if (existsSync(folder) && !isWhole(folder)) await rm(folder, { recursive: true, force: true });
    await rename(staged, folder).catch((error) => {
      // Another process was first.
      if (!isWhole(folder)) throw error;
    });
  } finally {
    await scratch.remove();
  }
}

/** Chromium reads WOFF2 from pages, but not as a system font. */
async function installFonts(fonts: string[], folder: string): Promise<void> {
  const { default: decompress } = await import('woff2-encoder/decompress');
  for (const font of fonts) {
    const name = `${basename(font, '.woff2')}.otf`;
    await writeFile(join(folder, 'fonts', name), await decompress(await readFile(font)));
  }
  await writeFile(join(folder, 'fonts.conf'), FONT_CONFIG);
}
