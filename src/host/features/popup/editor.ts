// The user's editor, in a popup that fills the window. It outlives a crash of the host, as what it holds is work.

import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { type Environment, PANE_TOKEN } from '../../../panes/environment.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { Cancelled, UserError } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Context } from '../../core/socket/context.ts';
import { Popup } from './popup.ts';

const NOT_FOUND = 127;
/** How long an editor that the last host was running waits for its client. */
const REJOIN_MS = 20_000;

const description = z.object({
  id: z.string(),
  pid: z.number(),
  editor: z.string(),
  path: z.string(),
  /** Set if the file is canopy's own, alone in a folder. A draft is kept if its client goes, and a copy is not. */
  temporary: z.enum(['draft', 'copy']).optional(),
});

type Edit = z.infer<typeof description>;
type EditedFile = Pick<Edit, 'path' | 'temporary'>;

const editsIn = carriedFor('editors', z.object({ open: z.array(description).default([]) }));

function argumentsAtLine(editor: string, path: string, line: number): string[] {
  const program = basename(editor.split(' ')[0] ?? '');
  if (/^(code|codium|cursor)/.test(program)) return ['--goto', `${path}:${line}`];
  return /^(hx|helix|subl|zed)$/.test(program) ? [`${path}:${line}`] : [`+${line}`, path];
}

/** Deletes a temporary file, unless it is a draft that nobody has taken back. */
async function tidyUp(host: Host, { path, temporary }: EditedFile, isCutOff: boolean): Promise<void> {
  if (temporary === 'draft' && isCutOff) host.warn(`The text that you were editing is kept in ${path}.`);
  else if (temporary) await rm(dirname(path), { recursive: true, force: true });
}

/** Lets the next host go on with an editor, for as long as its popup is open. */
function carry(project: Project, popup: Popup, edit: Edit): void {
  const { carrier } = project.host;
  editsIn(project).open.push(edit);
  carrier.followScreen(popup.id, popup.emulator);
  void popup.closed.then(() => {
    editsIn(project).open = editsIn(project).open.filter((each) => each !== edit);
    carrier.forget(popup.id);
  });
}

/** Starts the editor that the client's environment names. */
function start(context: Context, file: EditedFile, line: number | undefined): { popup: Popup; edit: Edit } {
  const { client, attached, requester } = context;
  const { path } = file;
  // The editor has the rights of the client that asked for it.
  const env: Environment = { ...client.env, ...(client.token && { [PANE_TOKEN]: client.token }) };
  const editor = env.VISUAL || env.EDITOR || 'vi';
  // As with git, the variable is a shell command. The file's name is an argument, and never part of the script.
  const args = ['-c', `${editor} "$@"`, 'editor', ...(line ? argumentsAtLine(editor, path, line) : [path])];
  const command = { file: '/bin/sh', args, cwd: attached.project.checkout, env };
  requester.throwIfCancelled();
  const popup = new Popup(context, command, { title: basename(path), fullWindow: true });
  const edit = { ...file, id: popup.id, pid: popup.pty.pid, editor };
  carry(attached.project, popup, edit);
  return { popup, edit };
}

/**
 * Resolves when the editor has ended, to the text of a temporary file. If the client goes, the editor is only hung up
 * on, so that it can save its own recovery file, and `Cancelled` is thrown.
 */
async function finish({ host, client, requester }: Context, { popup, edit }: { popup: Popup; edit: Edit }) {
  let unsubscribe = () => {};
  const cancelled = new Promise<never>((_, reject) => {
    unsubscribe = requester.onCancel(() => reject(new Cancelled()));
  });
  try {
    const code = await Promise.race([popup.exited, cancelled]);
    if (code === 0) return edit.temporary ? await readFile(edit.path, 'utf8') : '';
    const problem = code === NOT_FOUND ? 'was not found' : 'failed';
    throw new UserError(`The editor "${edit.editor}" ${problem}. Set $EDITOR to one that works.`);
  } finally {
    unsubscribe();
    popup.close();
    await tidyUp(host, edit, client.gone.aborted || host.stopping.aborted);
  }
}

/** Runs the client's editor on an absolute path. */
export async function editFile(context: Context, path: string, line: number | undefined): Promise<void> {
  await finish(context, start(context, { path }, line));
}

/** Opens a text in a private file, and returns what is in it afterwards. */
async function editText({ name, text, line, disposable }: CheckedParams<'editor.text'>, context: Context) {
  await mkdir(paths.drafts, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(disposable ? join(tmpdir(), 'canopy-') : `${paths.drafts}/`);
  const file: EditedFile = { path: join(folder, name), temporary: disposable ? 'copy' : 'draft' };
  const started = await writeFile(file.path, text, { mode: 0o600 })
    .then(() => start(context, file, line))
    .catch(async (error) => {
      await tidyUp(context.host, file, context.client.gone.aborted || context.host.stopping.aborted);
      throw error;
    });
  return finish(context, started);
}

export function registerEditors(host: Host): void {
  /** The editors that the last host was running, and whose clients have not come back yet. */
  const waiting = new Map<string, { popup: Popup; edit: Edit }>();
  const giveUp = async () => {
    const abandoned = [...waiting.values()];
    waiting.clear();
    for (const { popup } of abandoned) popup.close();
    await Promise.all(abandoned.map(({ edit }) => tidyUp(host, edit, true).catch(log)));
  };

  host.handle('editor.text', editText);
  host.handle('editor.rejoin', ({ id }, context) => {
    const { client } = context.attached;
    const adopted = waiting.get(id);
    if (!adopted) throw new UserError('The editor was closed when the connection broke.');
    waiting.delete(id);
    adopted.popup.giveTo(client);
    return finish(context, adopted);
  });
  host.hook('projectRestoring', async (project) => {
    const { terminals } = host.carrier.received;
    for (const edit of editsIn(project).open.splice(0)) {
      const { id, pid, path } = edit;
      const terminal = terminals.get(pid);
      if (!terminal) {
        void tidyUp(host, edit, true).catch(log);
        continue;
      }
      terminals.delete(pid);
      const popup = new Popup({ host }, { id, terminal }, { title: basename(path), fullWindow: true });
      carry(project, popup, edit);
      waiting.set(id, { popup, edit });
    }
  });
  host.on('takenOver', () => waiting.size > 0 && setTimeout(giveUp, REJOIN_MS));
  host.hook('stopping', giveUp);
}
