import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { type Environment, PANE_TOKEN } from '../../../panes/environment.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { Cancelled, UserError } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import type { Context } from '../../core/socket/context.ts';
import { Popup } from './popup.ts';

const NOT_FOUND = 127;

function argumentsAtLine(editor: string, path: string, line: number): string[] {
  const program = basename(editor.split(' ')[0] ?? '');
  if (/^(code|codium|cursor)/.test(program)) return ['--goto', `${path}:${line}`];
  return /^(hx|helix|subl|zed)$/.test(program) ? [`${path}:${line}`] : [`+${line}`, path];
}

/**
 * Runs the editor that the client's environment names on an absolute path. If the client goes, the editor is only
 * hung up on, so that it can save its own recovery file, and `Cancelled` is thrown.
 */
export async function editFile(context: Context, path: string, line: number | undefined): Promise<void> {
  const { client, attached, requester } = context;
  // The editor has the rights of the client that asked for it.
  const env: Environment = { ...client.env, ...(client.token && { [PANE_TOKEN]: client.token }) };
  const editor = env.VISUAL || env.EDITOR || 'vi';
  // As with git, the variable is a shell command. The file's name is an argument, and never part of the script.
  const args = ['-c', `${editor} "$@"`, 'editor', ...(line ? argumentsAtLine(editor, path, line) : [path])];
  const command = { file: '/bin/sh', args, cwd: attached.project.checkout, env };
  requester.throwIfCancelled();
  const popup = new Popup(context, command, { title: basename(path), fullWindow: true });
  let unsubscribe = () => {};
  const cancelled = new Promise<never>((_, reject) => {
    unsubscribe = requester.onCancel(() => reject(new Cancelled()));
  });
  try {
    const code = await Promise.race([popup.exited, cancelled]);
    if (code === 0) return;
    const problem = code === NOT_FOUND ? 'was not found' : 'failed';
    throw new UserError(`The editor "${editor}" ${problem}. Set $EDITOR to one that works.`);
  } finally {
    unsubscribe();
    popup.close();
  }
}

/** Opens a text in a private file, and returns what is in it afterwards. If the client goes, the file is kept. */
export async function editText(context: Context, { name, text, line, disposable }: CheckedParams<'editor.text'>) {
  await mkdir(paths.drafts, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(disposable ? join(tmpdir(), 'canopy-') : `${paths.drafts}/`);
  const path = join(folder, name);
  try {
    await writeFile(path, text, { mode: 0o600 });
    await editFile(context, path, line);
    return await readFile(path, 'utf8');
  } finally {
    const isCutOff = context.client.gone.aborted || context.host.stopping.aborted;
    if (isCutOff && !disposable) context.host.warn(`The text that you were editing is kept in ${path}.`);
    else await rm(folder, { recursive: true, force: true });
  }
}
