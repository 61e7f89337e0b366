import { findProgram } from '../../../panes/find-program.ts';
import { shownState } from '../../../protocol/pane-info.ts';
import { endedLines } from '../../../protocol/processes.ts';
import type { paneRequests } from '../../../protocol/requests/panes.ts';
import { expandHome } from '../../../store/paths.ts';
import { Refusal } from '../../../store/refusal.ts';
import { joinRows } from '../../../terminal/packed-row.ts';
import { newPanes } from '../../features/new-pane/index.ts';
import { queueOf } from '../../features/prompts/queue.ts';
import { captureAll, rowsWithHistory } from '../panes/capture.ts';
import { closePane } from '../panes/close.ts';
import { paneInfo } from '../panes/describe.ts';
import { typeInto } from '../panes/type.ts';
import { until } from '../panes/until.ts';
import { panesNamed } from '../projects/lookup.ts';
import { renamePane } from '../projects/names.ts';
import type { Handlers } from '../socket/context.ts';

export const paneHandlers: Handlers<typeof paneRequests> = {
  'pane.new': async (request, context) => (await newPanes(request, context)).map(paneInfo),
  async 'pane.choices'(_, context) {
    const project = await context.project();
    await context.reloadConfig();
    const agents = [];
    for (const { name, title, command } of context.host.agents.values()) {
      if (await findProgram(expandHome(command[0] ?? ''), context.client.env, project.root))
        agents.push({ name, title });
    }
    if (!project.isRepository) return { agents, branches: [], base: null };
    const { current, branches } = await context.host.worker.run('listBranches', {
      root: project.root,
      env: context.client.env,
    });
    return { agents, branches, base: current };
  },
  async 'pane.reopen'({ worktree: target }, context) {
    const { name, program } = await context.worktree(target);
    const agents = program.agent === null ? [] : [program.agent];
    const request = {
      name,
      agents,
      command: program.command,
      in: name,
      worktree: false,
      env: {},
      sandbox: program.sandbox,
      placement: 'auto' as const,
    };
    return (await newPanes(request, context)).map(paneInfo);
  },
  async 'pane.list'({ all }, context) {
    const [project] = await Promise.all([all ? undefined : context.project(), context.host.sampler.refresh()]);
    return (project?.panes ?? context.host.projects.panes()).map(paneInfo);
  },
  async 'pane.focus'({ pane: target }, context) {
    const pane = await context.pane(target);
    if (context.client.viewer) context.viewer.focus(pane.surface, pane.project);
    else pane.project.workspace.focusEverywhere(pane.surface);
    context.host.changed();
    return paneInfo(pane);
  },
  'pane.type': async ({ panes, text, enter }, context) =>
    typeInto(panesNamed(await context.project(), panes), text, {
      enter,
      guarded: panes.includes(',') || panes === 'all',
    }),
  'pane.capture': async ({ pane, ...options }, context) => ({
    lines: await captureAll(await context.pane(pane), options),
  }),
  'pane.rows': async ({ pane }, context) => joinRows(await rowsWithHistory(await context.pane(pane))),
  async 'pane.wait'({ pane: target, states, timeoutMs }, context) {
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
  },
  async 'pane.close'({ pane: target }, context) {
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
  },
  async 'pane.rename'({ pane: target, name }, context) {
    const pane = await context.pane(target);
    renamePane(pane, name);
    return paneInfo(pane);
  },
  async 'pane.colour'({ pane: target, colour }, context) {
    const pane = await context.pane(target);
    pane.colour = colour;
    pane.project.changed();
  },
  async 'pane.mark'({ pane: target }, context) {
    const pane = await context.pane(target);
    pane.marked = !pane.marked;
    pane.project.changed();
  },
};
