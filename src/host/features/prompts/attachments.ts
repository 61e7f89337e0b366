// Turns the user's text and files into the text that is typed.

import { lstat, mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { MAX_INLINE_BYTES } from '../../../protocol/prompts.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { shellQuote } from '../../../text/words.ts';
import type { Pane } from '../../core/panes/pane.ts';

export interface Attachment {
  name: string;
  bytes: Buffer;
}

/** Attachments go in the pane's directory: agents ask before reading outside it, and a sandbox may hide the rest. */
const FOLDER = '.canopy-attachments';
const MAX_NAME_LENGTH = 60;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

/** Whether the pane runs an agent. A woken shell that is about to resume its agent counts. */
export const isAgentPane = (pane: Pane): boolean =>
  Boolean(pane.agent ?? pane.program.agent ?? pane.monitor?.actsAsAgent) || pane.revivesAgent;

const takesCommands = (pane: Pane) => pane.isShell && !isAgentPane(pane);

/** Keeps the extension, by which agents know an image. */
const safeName = (name: string) =>
  basename(name)
    .replace(/[^\p{L}\p{N}._-]+/gu, '_')
    .slice(-MAX_NAME_LENGTH)
    .replace(/^\.*$|^\./, '_');

/** Each file gets a new folder that ignores itself, so no diff shows it and no setting of the repository changes. */
async function saveIn(parent: string, { name, bytes }: Attachment): Promise<string> {
  await mkdir(parent, { mode: 0o700 }).catch(() => {});
  if (!(await lstat(parent)).isDirectory()) throw new Error(`${parent} is not a directory`);
  const folder = await mkdtemp(`${parent}/`);
  await writeFile(join(folder, '.gitignore'), '*\n', { flag: 'wx' });
  const path = join(folder, safeName(name));
  await writeFile(path, bytes, { flag: 'wx', mode: 0o600 });
  return path;
}

export function attach(pane: Pane, file: Attachment): Promise<string> {
  return saveIn(join(pane.worktree?.path ?? pane.cwd, FOLDER), file)
    .catch(() => saveIn(join(pane.project.stateFolder, 'attachments'), file))
    .catch((error) => {
      throw new UserError(`Could not save ${file.name} for ${pane.name} (${messageOf(error)}). Check the disk.`);
    });
}

/** Saves a text that cannot be typed to a file, and returns one short line that refers to it. */
export async function promptByFile(pane: Pane, text: string): Promise<string> {
  const path = await attach(pane, { name: 'prompt.txt', bytes: Buffer.from(text) });
  return takesCommands(pane) ? `. ${shellQuote(path)}` : `Read all of my message, which is in this file: ${path}`;
}

export async function composePrompt(pane: Pane, given: string, files: Attachment[]): Promise<string> {
  const text = Buffer.byteLength(given) > MAX_INLINE_BYTES ? await promptByFile(pane, given) : given;
  // A control character would be a key: Esc could end the paste, and what followed could answer a dialog.
  const typed = text.replace(/\r\n?/g, '\n').replace(CONTROLS, visibleText).trimEnd();
  const paths = await Promise.all(files.map((file) => attach(pane, file)));
  if (paths.length === 0) return typed;
  if (takesCommands(pane)) return [typed || 'ls -l', ...paths.map(shellQuote)].join(' ');
  return `${typed}${typed.includes('\n') ? '\n\n' : typed && ' - '}attached: ${paths.join(' and ')}`;
}
