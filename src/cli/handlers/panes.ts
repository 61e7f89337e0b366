import { existsSync } from 'node:fs';
import { complain } from '../../client/complain.ts';
import { ARRANGE } from '../../commands/arrange.ts';
import { isServing, type PaneInfo, shownState } from '../../protocol/pane-info.ts';
import { paths } from '../../store/paths.ts';
import { onlyStyles } from '../../terminal/drawing.ts';
import { visibleControls } from '../../terminal/visible-text.ts';
import { commandInTree, endedLines, nameProcess, tunnelCommand } from '../../text/reports.ts';
import { byteSize, counted, shellWord } from '../../text/words.ts';
import type { Handlers } from '../handler.ts';
import { fail, fittedTable, styled, styledState, type Text, table } from '../output.ts';

const CONVERSATION_NOTES = {
  resumed: ', resuming its conversation',
  unknown: '. Its last conversation is unknown, so it was not resumed',
  none: '',
};

export function stateOf(pane: PaneInfo): Text {
  if (pane.state !== 'exited') return styledState(isServing(pane) ? 'running' : shownState(pane));
  return styled(`exited ${pane.exitCode ?? ''}`.trim(), pane.exitCode ? 'red' : 'dim');
}

export const handlers: Handlers<'Panes'> = {
  async ls({ options: { all }, request, on }) {
    const everywhere = all && !on && existsSync(paths.sshMachines);
    const elsewhere = everywhere ? import('../machines/index.ts').then(({ panesElsewhere }) => panesElsewhere()) : [];
    const panes = (await Promise.all([request('pane.list', { all }), elsewhere])).flat();
    if (panes.length === 0) return { json: panes, lines: ['No panes. "canopy new" starts one.'] };
    const headings = ['ID', 'NAME', 'AGENT', 'STATE', 'BRANCH', 'CPU', 'MEM', 'PORTS', ...(all ? ['PROJECT'] : [])];
    const rows = panes.map((pane) => [
      pane.id,
      pane.name,
      pane.agent ?? '-',
      stateOf(pane),
      pane.branch ?? '-',
      `${pane.cpu}%`,
      byteSize(pane.memory),
      pane.ports.join(',') || '-',
      ...(all ? [pane.machine ? `${pane.machine}:${pane.project}` : pane.project] : []),
    ]);
    return { json: panes, lines: await fittedTable(headings, rows, ['BRANCH', 'CPU', 'MEM', 'PORTS']) };
  },

  async split(input) {
    const pane = await ARRANGE.split(input);
    return { json: pane, lines: [`Started ${pane.name} (${pane.id}) in ${pane.cwd}`] };
  },

  async focus(input) {
    const { to, moved, pane } = await ARRANGE.focus(input);
    if (!moved) fail(to === 'last' ? 'The tab has no other pane.' : `There is no pane further ${to}.`);
    return { json: pane };
  },

  async keys(input) {
    const outcome = await ARRANGE.keys(input);
    const { pressed, heldOut } = outcome;
    if (heldOut.length > 0)
      complain(
        `Held out, being at a question or not running: ${heldOut.join(', ')}. Name one alone to press keys there.`,
      );
    if (pressed.length === 0) process.exitCode = 1;
    return { json: outcome };
  },

  async popup(input) {
    const exitCode = (await ARRANGE.popup(input)) ?? 0;
    process.exitCode = exitCode;
    return { json: { exitCode } };
  },

  async type({ args: [panes, text], options: { enter = false }, request }) {
    const outcome = await request('pane.type', { panes, text, enter });
    const { heldOut, typed, queued, problems } = outcome;
    if (heldOut.length > 0)
      complain(`Held out, not being idle at an input prompt: ${heldOut.join(', ')}. "canopy send" waits for one.`);
    for (const problem of problems) complain(problem);
    if (typed.length + queued.length === 0) process.exitCode = 1;
    return { json: outcome, lines: queued.map((name) => `Queued for ${name}: it is not idle at its input prompt.`) };
  },

  async capture({ target: pane, options: { history = false, ansi = false, join = false }, request, on }) {
    const captured = await request('pane.capture', { pane, history, ansi, join });
    const lines = on ? captured.lines.map(ansi ? onlyStyles : visibleControls) : captured.lines;
    const text = lines.map((line) => `${line}\n`).join('');
    return { json: { text, lines }, raw: text };
  },

  async close({ target, request }) {
    const pane = await request('pane.close', { pane: target });
    const files = pane.worktree ? ` Its files stay in ${pane.worktree}.` : '';
    return { json: pane, lines: [`Closed ${pane.name}.${files}`, ...endedLines(pane.ended ?? [])] };
  },

  async search({ args: [query], options: { limit = 1000 }, request }) {
    const { matches, more } = await request('history.search', { query, limit });
    if (matches.length === 0) fail(`"${query}" is in no pane's history.`);
    if (more > 0) complain(`${counted(more, 'older line')} left out. Raise --limit to see them.`);
    const lines = matches.map(({ pane, line, text }) => [styled(pane, 'cyan'), styled(`:${line}:`, 'dim'), text]);
    return { json: matches, lines };
  },

  async rename({ target: pane, args: [name], request }) {
    return { json: await request('pane.rename', { pane, name }) };
  },

  async restart({ target, options, request, misuse }) {
    const variables = Object.entries(options.env ?? {});
    const env = variables.map(([name, value]) => [name, value ?? misuse(`${name} is not set. Give NAME=VALUE.`)]);
    const pane = await request('pane.restart', { pane: target, env: Object.fromEntries(env) });
    return { json: pane, lines: [`Restarted ${pane.name}${CONVERSATION_NOTES[pane.conversation]}.`] };
  },

  async ps({ args: [pane], options: { all }, request, on }) {
    const panes = await request('process.list', { pane, all });
    const rows = panes.flatMap(({ name, processes }) =>
      processes.map((each) => [
        name,
        `${each.pid}`,
        `${each.cpu}%`,
        byteSize(each.memory),
        each.ports.map(({ port }) => port).join(',') || '-',
        commandInTree(each),
      ]),
    );
    if (rows.length === 0) return { json: panes, lines: ['No processes.'] };
    const ports = panes.flatMap(({ processes }) => processes.flatMap((each) => each.ports));
    const tunnels = [...new Set(ports.map((port) => `  ${tunnelCommand(port, process.env)}`))];
    const headings = ['PANE', 'PID', 'CPU', 'MEM', 'PORTS', 'COMMAND'];
    const lines = await table(headings, rows, process.stdout.columns || Infinity);
    if (on) {
      const forwards = panes.flatMap(({ pane, ports }) =>
        ports.map((port) => `  canopy forward ${shellWord(`${on.name}:${pane}`)} ${port}`),
      );
      return { json: panes, lines: forwards.length > 0 ? [...lines, '', 'To reach a port:', ...forwards] : lines };
    }
    return { json: panes, lines: tunnels.length > 0 ? [...lines, '', 'From another machine:', ...tunnels] : lines };
  },

  async kill({ args: [pid], options: { force = false }, request, misuse }) {
    if (!/^[1-9]\d{0,8}$/.test(pid)) misuse('give a process id from "canopy ps". "canopy close" ends a whole pane.');
    const signalled = await request('process.kill', { pid: Number(pid), force });
    return { json: signalled, lines: [`Sent ${force ? 'SIGKILL' : 'SIGTERM'} to ${nameProcess(signalled)}.`] };
  },
};
