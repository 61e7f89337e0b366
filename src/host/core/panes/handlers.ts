import { shownState } from '../../../protocol/pane-info.ts';
import { endedLines } from '../../../protocol/processes.ts';
import { Refusal } from '../../../store/refusal.ts';
import { joinRows } from '../../../terminal/packed-row.ts';
import { queueOf } from '../../features/prompts/queue.ts';
import type { Host } from '../host.ts';
import { panesNamed } from '../projects/lookup.ts';
import { renamePane } from '../projects/names.ts';
import { captureAll, rowsWithHistory } from './capture.ts';
import { closePane } from './close.ts';
import { paneInfo } from './describe.ts';
import { typeInto } from './type.ts';
import { until } from './until.ts';

/** A shell that ends well takes its pane with it, as in tmux. Anything else stays, with its output. */
function closeFinishedShells(host: Host): void {
  host.on('paneState', (pane) => {
    if (pane.state === 'exited' && pane.isShell && pane.exitCode === 0) pane.project.removePane(pane);
  });
}

/** Covers for a watcher that missed something: the end of a turn is when the figures matter most. */
function refreshAfterWork(host: Host): void {
  host.on('paneState', ({ worktree }, before) => worktree && before === 'working' && host.freshness.touch(worktree));
}

export function registerPanes(host: Host): void {
  host.handle('pane.list', async ({ all }, context) => {
    const [project] = await Promise.all([all ? undefined : context.project(), host.sampler.refresh()]);
    return (project?.panes ?? host.projects.panes()).map(paneInfo);
  });
  host.handle('pane.focus', async ({ pane: target }, context) => {
    const pane = await context.pane(target);
    if (context.client.viewer) context.viewer.focus(pane.surface, pane.project);
    else pane.project.workspace.focusEverywhere(pane.surface);
    host.changed();
    return paneInfo(pane);
  });
  host.handle('pane.type', async ({ panes, text, enter }, context) =>
    typeInto(panesNamed(await context.project(), panes), text, {
      enter,
      guarded: panes.includes(',') || panes === 'all',
    }),
  );
  host.handle('pane.capture', async ({ pane, ...options }, context) => ({
    lines: await captureAll(await context.pane(pane), options),
  }));
  host.handle('pane.rows', async ({ pane }, context) => joinRows(await rowsWithHistory(await context.pane(pane))));
  host.handle('pane.wait', async ({ pane: target, states, timeoutMs }, context) => {
    const pane = await context.pane(target);
    const betweenPrompts = () => pane.state === 'idle' && queueOf(pane.project).isAboutToPrompt(pane);
    const reached = () => (states.includes(pane.state) || states.includes(shownState(pane))) && !betweenPrompts();
    await until(pane, () => reached() || pane.state === 'exited', { timeoutMs, signal: context.client.gone });
    if (reached()) return paneInfo(pane);
    const wanted = states.join(' or ');
    if (pane.state === 'exited')
      throw new Refusal(
        `${pane.name} exited${pane.exitCode === null ? '' : ` with code ${pane.exitCode}`} before it was ${wanted}.`,
      );
    if (!pane.project.panes.includes(pane)) throw new Refusal(`${pane.name} was closed before it was ${wanted}.`);
    if (betweenPrompts()) throw new Refusal(`Timed out: ${pane.name} is about to get a queued prompt.`);
    throw new Refusal(`Timed out: ${pane.name} is ${pane.state}, not ${wanted}.`);
  });
  host.handle('pane.close', async ({ pane: target }, context) => {
    const pane = await context.pane(target);
    const closed = closePane(pane);
    const gone = { ...paneInfo(pane), state: 'exited' as const, pid: null, cpu: 0, memory: 0, ports: [] };
    // A script may go on to remove the files, so it waits for the processes. The TUI has keys to take meanwhile.
    if (!context.client.viewer) return { ...gone, ended: await closed };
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
    pane.colour = colour;
    pane.project.changed();
  });
  host.handle('pane.mark', async ({ pane: target }, context) => {
    const pane = await context.pane(target);
    pane.marked = !pane.marked;
    pane.project.changed();
  });

  closeFinishedShells(host);
  refreshAfterWork(host);
}
