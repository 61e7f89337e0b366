// The user's editor, in a popup that fills the window. It outlives a detach or a crash, as what it holds is work.

import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { type Environment, PANE_TOKEN } from '../../../panes/environment.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { Cancelled, UserError } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import { stateFor } from '../../core/feature-state.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Context } from '../../core/socket/context.ts';
import type { Requester } from '../../core/socket/requester.ts';
import { Popup } from './popup.ts';

const NOT_FOUND = 127;

const description = z.object({
  id: z.string(),
  pid: z.number(),
  editor: z.string(),
  path: z.string(),
  /** Set if the file is canopy's own, alone in a folder. A draft is kept if no dialog takes it, and a copy is not. */
  temporary: z.enum(['draft', 'copy']).optional(),
});

type Edit = z.infer<typeof description>;
type EditedFile = Pick<Edit, 'path' | 'temporary'>;

const editsIn = carriedFor('editors', z.object({ open: z.array(description).default([]) }));
const editorsOf = stateFor((_: Project) => new Set<Editor>());
const everyEditor = (host: Host) => [...host.projects].flatMap((project) => [...editorsOf(project)]);

function argumentsAtLine(editor: string, path: string, line: number): string[] {
  const program = basename(editor.split(' ')[0] ?? '');
  if (/^(code|codium|cursor)/.test(program)) return ['--goto', `${path}:${line}`];
  return /^(hx|helix|subl|zed)$/.test(program) ? [`${path}:${line}`] : [`+${line}`, path];
}

/** Deletes a temporary file, unless it is a draft that nobody has taken back. */
async function tidyUp(host: Host, { path, temporary }: EditedFile, isCutOff: boolean): Promise<void> {
  if (temporary === 'draft' && isCutOff) {
    const text = `The text that you were editing is kept in\n${path}`;
    host.warn(text);
    // A host that is stopping will have no next client to tell, so the command that stops it is told.
    const commands = host.stopping.aborted ? [...host.clients].filter((client) => !host.audience.includes(client)) : [];
    for (const client of commands) client.send('notice', { text, tone: 'warning' });
  } else if (temporary) await rm(dirname(path), { recursive: true, force: true });
}

/** An editor that is running. The next host can go on with it, for as long as its popup is open. */
class Editor {
  /** The request that is to get its result. There is none while it waits for its client. */
  private holder: Requester | undefined;
  private readonly host: Host;

  constructor(
    project: Project,
    readonly popup: Popup,
    readonly edit: Edit,
  ) {
    const { carrier } = project.host;
    this.host = project.host;
    editorsOf(project).add(this);
    editsIn(project).open.push(edit);
    carrier.followScreen(popup.id, popup.emulator);
    void popup.exited.then(() => this.closeIfFinished());
    void popup.closed.then(() => {
      editorsOf(project).delete(this);
      editsIn(project).open = editsIn(project).open.filter((each) => each !== edit);
      carrier.forget(popup.id);
    });
  }

  get isWaiting(): boolean {
    return this.holder === undefined;
  }

  /**
   * Shows it to the request's client, and resolves when it has ended, to the text of a temporary file. If the client
   * goes, `Cancelled` is thrown, and the editor waits for the next.
   */
  async finish({ client, requester }: Context): Promise<string> {
    const { host, popup, edit } = this;
    // The old connection of a client that is back may not have timed out yet.
    this.holder = requester;
    popup.giveTo(client);
    let unsubscribe = () => {};
    const cancelled = new Promise<undefined>((resolve) => {
      unsubscribe = requester.onCancel(() => resolve(undefined));
    });
    const code = await Promise.race([popup.exited, cancelled]);
    unsubscribe();
    if (this.holder !== requester) throw new Cancelled();
    if (client.gone.aborted && !host.stopping.aborted) {
      this.holder = undefined;
      throw new Cancelled();
    }
    try {
      if (code === undefined) throw new Cancelled();
      if (code === 0) return edit.temporary ? await readFile(edit.path, 'utf8') : '';
      const problem = code === NOT_FOUND ? 'was not found' : 'failed';
      throw new UserError(`The editor "${edit.editor}" ${problem}. Set $EDITOR to one that works.`);
    } finally {
      // If another client has finished it, the one that asked may be at the end of a dead link, and lose the text.
      const isCutOff = popup.typist !== client || host.stopping.aborted;
      // An editor that has failed or been killed may have saved the text first, or a recovery file.
      await this.close(isCutOff || (code !== 0 && code !== NOT_FOUND));
    }
  }

  /** Shows it to a client that has come to its project. The user's last connection may not have timed out yet. */
  share(client: Client): void {
    this.popup.showTo(client);
    this.closeIfFinished();
  }

  /** One that ends while nobody shows it stays, since its client may yet come back for the text. */
  private closeIfFinished(): void {
    const { popup } = this;
    if (this.isWaiting && popup.hasEnded && !popup.isClosed && popup.typist?.gone.aborted === false)
      void this.close(true).catch(log);
  }

  /** The editor is only hung up on, so that it can save its own recovery file. */
  close(isCutOff: boolean): Promise<void> {
    this.popup.close();
    return tidyUp(this.host, this.edit, isCutOff);
  }
}

/** Starts the editor that the client's environment names. */
function start(context: Context, file: EditedFile, line: number | undefined): Editor {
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
  return new Editor(attached.project, popup, edit);
}

/** Runs the client's editor on an absolute path, or goes on with one that was left open on it. */
export async function editFile(context: Context, path: string, line: number | undefined): Promise<void> {
  const isLeftOpen = ({ isWaiting, edit, popup }: Editor) => isWaiting && edit.path === path && !popup.hasEnded;
  const editor = [...editorsOf(context.attached.project)].find(isLeftOpen) ?? start(context, { path }, line);
  await editor.finish(context);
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
  return started.finish(context);
}

/** The files that are open in the project's editors. */
export const filesBeingEdited = (project: Project): string[] =>
  [...editorsOf(project)].flatMap(({ popup, edit }) => (popup.hasEnded ? [] : edit.path));

export function registerEditors(host: Host): void {
  const waiting = () => everyEditor(host).filter(({ isWaiting }) => isWaiting);
  host.handle('editor.text', editText);
  host.handle('editor.share', (_, { attached: { client, project } }) => {
    for (const editor of everyEditor(host).filter(({ popup }) => !popup.isOwnedBy(client))) {
      if (editorsOf(project).has(editor)) editor.share(client);
      else editor.popup.hideFrom(client);
    }
  });
  host.handle('editor.hide', ({ id }, { client }) =>
    everyEditor(host)
      .find(({ popup }) => popup.id === id)
      ?.popup.hideFrom(client),
  );
  host.handle('editor.rejoin', ({ id }, context) => {
    const editor = everyEditor(host).find(({ popup }) => popup.id === id);
    if (!editor) throw new UserError('The editor was closed when the connection broke.');
    return editor.finish(context);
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
      new Editor(project, popup, edit);
    }
  });
  host.hook('stopping', async () => {
    if (host.successor !== 'restart') await Promise.all(waiting().map((editor) => editor.close(true).catch(log)));
  });
}
