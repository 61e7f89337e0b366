// The only file that reaches past node-pty's public API. canopy takes its native functions and does the reading and
// writing itself, because node-pty's own streams lose the last output at exit and spin on a program that does not read.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

interface NativePty {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helperPath: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  open(cols: number, rows: number): { master: number; slave: number; pty: string };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
  process(fd: number, device?: string): string | undefined;
}

let loaded: { native: NativePty; folder: string } | undefined;

/** Returns node-pty's native module, and the folder that it came from. */
export function nodePty(): { native: NativePty; folder: string } {
  if (!loaded) {
    const load = createRequire(import.meta.url);
    const { module: native, dir } = load('node-pty/lib/utils.js').loadNativeModule('pty');
    loaded = { native, folder: join(dirname(load.resolve('node-pty')), dir) };
  }
  return loaded;
}

/** Loads the native module from an open file, for a host whose package may have gone. */
export function loadNodePtyFrom(descriptor: number, folder: string): void {
  const module = { exports: {} };
  try {
    process.dlopen(module, `/dev/fd/${descriptor}`);
    loaded = { native: module.exports as NativePty, folder };
  } catch {
    // Where the system loads no library by its descriptor, the package has to do.
    nodePty();
  }
}
