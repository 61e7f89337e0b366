import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { UserError } from '../store/errors.ts';

const loadedLibraries = () => (existsSync('/proc/self/maps') ? readFileSync('/proc/self/maps', 'latin1') : '');
const ptyPackage = () => dirname(createRequire(import.meta.url).resolve('node-pty/package.json'));

/** node-pty comes built for glibc. Under musl that build loads, and then crashes the host at its first pane. */
export function requireUsablePty(libraries = loadedLibraries(), folder = ptyPackage): void {
  if (!libraries.includes('/ld-musl-') || existsSync(join(folder(), 'build/Release/pty.node'))) return;
  throw new UserError(
    "This system uses musl, as Alpine does, and canopy's terminal library comes built for glibc. Build it once: run " +
      `"apk add build-base python3 linux-headers", and then "npx node-gyp rebuild" in ${folder()}.`,
  );
}
