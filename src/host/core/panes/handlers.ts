import { endedLines } from '../../../text/reports.ts';
import type { Host } from '../host.ts';
import { renamePane } from '../projects/names.ts';
import { closePane } from './close.ts';
import { paneInfo } from './describe.ts';

/** A shell that ends well takes its pane with it, as in tmux. Anything else stays, with its output. */
function closeFinishedShells(host: Host): void {
  host.on('paneState', (pane) => {
    if (pane.state === 'exited' && pane.isShell && pane.exitCode === 0) pane.project.removePane(pane);
  });
}

/** A watcher may miss changes to a worktree, so what its panes do prompts scans too. */
function scanAfterActivity(host: Host): void {
  host.on('paneState', ({ worktree }, before) => worktree && before === 'working' && host.scanner.touch(worktree));
  host.on('paneAdded', ({ worktree, emulator }) => {
    if (worktree) emulator.on('change', () => host.scanner.sawActivity(worktree));
  });
}

export function registerPanes(host: Host): void {
  host.handle('pane.list', async ({ all }, context) => {
    const [project] = await Promise.all([all ? undefined : context.project(), host.sampler.refresh()]);
    return (project?.panes ?? host.projects.panes()).map(paneInfo);
  });
  host.handle('pane.focus', async ({ pane: target }, context) => {
    const pane = await context.pane(target);
    if (context.client.attached) context.attached.focus(pane.surface, pane.project);
    else pane.project.workspace.focusEverywhere(pane.surface);
    host.changed();
    return paneInfo(pane);
  });
  host.handle('pane.close', async ({ pane: target }, context) => {
    const pane = await context.pane(target);
    const closed = closePane(pane);
    const gone = { ...paneInfo(pane), state: 'exited' as const, pid: null, cpu: 0, memory: 0, ports: [] };
    // A script may go on to remove the files, so it waits for the processes. The TUI has keys to take meanwhile.
    if (!context.client.attached) return { ...gone, ended: await closed };
    void closed.then((ended) => {
      for (const line of endedLines(ended))
        context.client.send('notice', { text: `Closed ${pane.name}. ${line}`, tone: 'plain' });
    });
    return gone;
  });
  host.handle('pane.rename', async ({ pane: target, name }, context) => {
    const pane = await context.pane(target);
    renamePane(pane, name);
    return paneInfo(pane);
  });
  host.handle('pane.colour', async ({ pane: target, colour }, context) => {
    const pane = await context.pane(target);
    pane.update({ colour });
  });
  host.handle('pane.mark', async ({ pane: target }, context) => {
    const pane = await context.pane(target);
    pane.update({ marked: !pane.marked });
  });

  closeFinishedShells(host);
  scanAfterActivity(host);
}
