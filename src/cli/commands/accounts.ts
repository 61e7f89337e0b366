import type { HostClient } from '../../client/host-client.ts';
import { agrees } from '../../client/yes-or-no.ts';
import { Refusal } from '../../store/refusal.ts';
import { type CliCommand, option } from '../command.ts';
import { type Report, table } from '../output.ts';

async function list(host: HostClient): Promise<Report> {
  const accounts = await host.request('account.list', {});
  if (accounts.length === 0) return { json: [], lines: ['No accounts yet. "canopy account add NAME" makes one.'] };
  const rows = accounts.map(({ name, panes, home }) => [name, panes.join(',') || '-', home]);
  return { json: accounts, lines: await table([['NAME', 'PANES', 'HOME'], ...rows]) };
}

async function add(host: HostClient, name: string): Promise<Report> {
  const account = await host.request('account.add', { name });
  const next = `Sign in from its first pane: canopy new --agent AGENT --account ${name}`;
  return { json: account, lines: [`Added ${name}, with its home in ${account.home}`, next] };
}

async function remove(host: HostClient, name: string, yes: boolean): Promise<Report> {
  if (!yes) {
    await host.request('account.remove', { name, dryRun: true });
    const loss = `Removing "${name}" deletes its logins and its agents' conversations for good.`;
    if (!process.stdin.isTTY || !process.stderr.isTTY) throw new Refusal(`${loss} Add --yes to do that.`);
    if (!(await agrees(`${loss} Remove it?`))) throw new Refusal(`"${name}" was kept.`);
  }
  return { json: await host.request('account.remove', { name, dryRun: false }), lines: [`Removed ${name}.`] };
}

const account: CliCommand<{ yes?: true }> = {
  usage: 'account <add|ls|rm> [name]',
  summary: 'Add, list or remove accounts: separate homes, each with its own logins',
  options: [option('-y, --yes', 'remove without asking')],
  examples: ['canopy account add work', 'canopy new fix --agent claude --account work', 'canopy account rm work'],
  async run({ args: [verb, name], options, host, misuse }) {
    if (verb === 'ls') return name === undefined ? list(await host()) : misuse('"account ls" takes no name');
    if (verb !== 'add' && verb !== 'rm') return misuse(`expected add, ls or rm, not "${verb}"`);
    if (!name) return misuse(`name the account: canopy account ${verb} NAME`);
    return verb === 'add' ? add(await host(), name) : remove(await host(), name, options.yes === true);
  },
};

export const accountCommands: CliCommand[] = [account];
