import { accountNames, addAccount, existingHome, homeOf, removeAccount } from '../../../panes/accounts/accounts.ts';
import { furnish } from '../../../panes/accounts/furnish.ts';
import type { AccountInfo, accountRequests } from '../../../protocol/requests/accounts.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Host } from '../../core/host.ts';
import type { Handlers } from '../../core/socket/context.ts';

const accountInfo = (host: Host, name: string): AccountInfo => ({
  name,
  home: homeOf(name),
  panes: host.projects.panes().flatMap((pane) => (pane.program.account === name ? pane.name : [])),
});

export const accountHandlers: Handlers<typeof accountRequests> = {
  async 'account.add'({ name }, { host, client }) {
    await addAccount(name);
    await furnish(homeOf(name), client.env);
    return accountInfo(host, name);
  },
  'account.list': async (_, { host }) => (await accountNames()).map((name) => accountInfo(host, name)),
  async 'account.remove'({ name, dryRun }, { host }) {
    await existingHome(name);
    const account = accountInfo(host, name);
    if (account.panes.length > 0)
      throw new Refusal(`The account "${name}" is in use by ${account.panes.join(', ')}. Close those panes first.`);
    if (!dryRun) await removeAccount(name);
    return account;
  },
};
