import { agrees } from '../../client/yes-or-no.ts';
import type { PaneInfo } from '../../protocol/pane-info.ts';
import type { TrustItem } from '../../protocol/project-setup.ts';
import { UserError } from '../../store/errors.ts';
import { trustLabel } from '../../text/reports.ts';
import type { Context, Handlers } from '../handler.ts';
import { fail, printLines, type Report, styled, type Text, table } from '../output.ts';
import { stateOf } from './panes.ts';
import { queue, send } from './prompts.ts';

const started = ({ id, name, cwd }: PaneInfo) => `Started ${name} (${id}) in ${cwd}`;

const trustLines = (items: TrustItem[]): Text[] => [
  'This repository asks canopy to run these, with your rights:',
  ...items.flatMap((item) => [
    '',
    [`${trustLabel(item)}: `, item.trusted ? styled('approved', 'green') : styled('not approved', 'yellow')],
    ...item.command.split('\n').map((line) => `    ${line}`),
  ]),
];

async function listAccounts(request: Context['request']): Promise<Report> {
  const accounts = await request('account.list', {});
  if (accounts.length === 0) return { json: [], lines: ['No accounts yet. "canopy account add NAME" makes one.'] };
  const rows = accounts.map(({ name, panes, home }) => [name, panes.join(',') || '-', home]);
  return { json: accounts, lines: await table(['NAME', 'PANES', 'HOME'], rows) };
}

export const handlers: Handlers<'Agents'> = {
  send,
  queue,

  async new({ args: [name], rest: command, options, request }) {
    const { agent: agents = [], env: variables = {}, json, ...others } = options;
    const entries = Object.entries(variables);
    const env = Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
    const pass = entries.flatMap(([name, value]) => (value === undefined ? name : []));
    const panes = await request('pane.new', { ...others, name, agents, command, env, pass });
    const lines = panes.map((pane) => started(pane) + (pane.branch ? ` on ${pane.branch}` : ''));
    return { json: agents.length > 1 ? panes : panes[0], lines };
  },

  async wait({ target, options: { state: states, timeout: timeoutMs }, request }) {
    const pane = await request('pane.wait', { pane: target, states, timeoutMs });
    return { json: pane, lines: [[`${pane.name} is `, stateOf(pane)]] };
  },

  async notify({ target: pane, args: [states], request }) {
    const now = await request('attention.states', { pane, states });
    return { json: now, lines: [`${now.pane} notifies of: ${now.states.join(', ') || 'nothing'}`] };
  },

  async open({ args: [what], rest: command, options: { agent, prompt, setup }, request, misuse }) {
    if (what !== undefined) {
      const panes = await request('worktree.open', { what, agent, command, prompt, setup });
      return { json: panes[0], lines: panes.map(started) };
    }
    if (agent || prompt || command.length > 0) misuse('name the branch or worktree. "canopy open" lists them.');
    const found = await request('worktree.openable', {});
    if (found.length === 0) return { json: found, lines: ['There is nothing else to open.'] };
    const rows = found.map(({ branch, path, remote }) => [remote ?? branch ?? '(detached)', path ?? '-']);
    return { json: found, lines: await table(['BRANCH', 'WORKTREE'], rows) };
  },

  async setup({ target, options: { skip }, request }) {
    const pane = await request('setup.answer', { pane: target, answer: skip ? 'skip' : 'retry' });
    return { json: pane, lines: [started(pane)] };
  },

  async trust({ options: { yes, revoke, json }, request }) {
    if (revoke) {
      await request('trust.revoke', {});
      return { json: [], lines: ['Nothing in this repository is approved now.'] };
    }
    const items = await request('trust.list', {});
    if (items.length === 0) return { json: items, lines: ['This repository asks canopy to run nothing.'] };
    if (items.every(({ trusted }) => trusted)) return { json: items, lines: trustLines(items) };
    const lines = [...trustLines(items), ''];
    if (!yes && (json || !process.stdin.isTTY || !process.stdout.isTTY || !process.stderr.isTTY)) {
      fail('Nothing was approved. Run "canopy trust" in a terminal, or add --yes.');
      return { json: items, lines };
    }
    if (!json) printLines(lines);
    if (!yes && !(await agrees('Approve all of them?'))) throw new UserError('Nothing was approved.');
    await request('trust.approve', { shown: items.map(({ id }) => id) });
    return {
      json: items.map((item) => ({ ...item, trusted: true })),
      lines: ['Approved. canopy asks again if one of them changes.'],
    };
  },

  async sleep({ target, options: { force = false }, request }) {
    const pane = await request('pane.sleep', { pane: target, force });
    return { json: pane, lines: [`${pane.name} is asleep. It wakes when it is focused or sent a prompt.`] };
  },

  async account({ args: [verb, name], options: { yes }, request, misuse }) {
    if (verb === 'ls') return name === undefined ? listAccounts(request) : misuse('"account ls" takes no name');
    if (!name) return misuse(`name the account: canopy account ${verb} NAME`);
    if (verb === 'add') {
      const account = await request('account.add', { name });
      const next = `Sign in from its first pane: canopy new --agent AGENT --account ${name}`;
      return { json: account, lines: [`Added ${name}, with its home in ${account.home}`, next] };
    }
    if (!yes) {
      await request('account.remove', { name, dryRun: true });
      const loss = `Removing "${name}" deletes its logins and its agents' conversations for good.`;
      if (!process.stdin.isTTY || !process.stderr.isTTY) throw new UserError(`${loss} Add --yes to do that.`);
      if (!(await agrees(`${loss} Remove it?`))) throw new UserError(`"${name}" was kept.`);
    }
    return { json: await request('account.remove', { name, dryRun: false }), lines: [`Removed ${name}.`] };
  },
};
