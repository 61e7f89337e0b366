// What a search for a conversation has to go on, and careful reading of an agent's files.
import { constants } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../../../panes/environment.ts';

export interface Clues {
  /** The pane's processes. */
  pids: number[];
  cwd: string;
  env: Environment;
  /** When the agent was last sent Enter. */
  enteredAt: number | undefined;
  known: string | null | undefined;
  /** Other panes' conversations. */
  taken: string[];
}

const STATE_VARIABLES = ['HOME', 'CLAUDE_CONFIG_DIR', 'GEMINI_CLI_HOME'];

export const stateVariables = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => STATE_VARIABLES.includes(name)));

/** Up to `length` bytes, ending at `end` if that is given. Empty if it cannot be read; a FIFO does not hold it up. */
export async function readPart(path: string, length: number, end?: number): Promise<string> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined);
  try {
    const from = end === undefined ? 0 : Math.max(0, end - length);
    const read = await file?.read(Buffer.allocUnsafe(length), 0, Math.min(length, end ?? length), from);
    return read?.buffer.toString('utf8', 0, read.bytesRead) ?? '';
  } catch {
    return '';
  } finally {
    await file?.close();
  }
}

export const pathsIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder).catch(() => [])).map((name) => join(folder, name));

/** Those that exist, the last written first. */
export async function newestFirst(paths: string[]): Promise<{ path: string; writtenAt: number; size: number }[]> {
  const found = await Promise.all(
    paths.map((path) =>
      stat(path).then(
        ({ mtimeMs, size }) => [{ path, writtenAt: mtimeMs, size }],
        () => [],
      ),
    ),
  );
  return found.flat().sort((a, b) => b.writtenAt - a.writtenAt);
}
