import { stat } from 'node:fs/promises';
import { directoryOf } from '../../../panes/processes/process-facts.ts';
import { isWithin } from '../../../store/within.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';

const LOOK_AFTER_MS = 1000;

export async function learnDirectory(pane: Pane): Promise<void> {
  const { pty, launch, project } = pane;
  if (!pane.isShell || !pty || !launch) return;
  const shell = launch.file === launch.programFile ? undefined : launch.programFile;
  // This follows all of a shell's output, so the usual case must not keep the worker from leaving.
  const asking =
    process.platform === 'linux' && !shell
      ? directoryOf(pty.pid)
      : project.host.worker.run('shellDirectory', { root: pty.pid, shell });
  const cwd = await asking.catch(() => undefined);
  if (!cwd?.startsWith('/') || cwd === pane.cwd || pane.pty !== pty) return;
  pane.update({ cwd });
}

/** Returns where a split or a popup of this pane opens: where its shell is now, unless that is gone or outside its worktree. */
export async function splitDirectory(pane: Pane): Promise<string> {
  await learnDirectory(pane);
  const { cwd, worktree, project } = pane;
  const belongs = !worktree || isWithin(cwd, worktree.path);
  const usable = belongs && (await stat(cwd).catch(() => undefined))?.isDirectory();
  return usable ? cwd : (worktree?.path ?? project.checkout);
}

/** A shell that changes directory soon prints something, so a silent one is never looked at. */
export function followDirectories(host: Host): void {
  host.on('paneAdded', (pane) => {
    if (!pane.isShell) return;
    const lookSoon = () =>
      setTimeout(() => {
        pane.once('output', lookSoon);
        void learnDirectory(pane);
      }, LOOK_AFTER_MS);
    pane.once('output', lookSoon);
  });
  host.hook('stopping', () => Promise.all(host.projects.panes().map(learnDirectory)));
}
