import { accountNames, addAccount, existingHome, homeOf, removeAccount } from '../../../panes/accounts/accounts.ts';
import { accountVariables } from '../../../panes/accounts/environment.ts';
import { seedHome } from '../../../panes/accounts/seed-home.ts';
import type { AccountInfo } from '../../../protocol/requests/agents.ts';
import { UserError } from '../../../store/errors.ts';
import type { Host } from '../../core/host.ts';

const accountInfo = (host: Host, name: string): AccountInfo => ({
  name,
  home: homeOf(name),
  panes: host.projects.panes().flatMap((pane) => (pane.program.account === name ? pane.name : [])),
});

export function register(host: Host): void {
  host.handle('account.add', async ({ name }, { client }) => {
    await addAccount(name);
    await seedHome(homeOf(name), client.env, accountVariables(host.agents));
    return accountInfo(host, name);
  });
  host.handle('account.list', async () => (await accountNames()).map((name) => accountInfo(host, name)));
  host.handle('account.remove', async ({ name, dryRun }) => {
    await existingHome(name);
    const account = accountInfo(host, name);
    if (account.panes.length > 0)
      throw new UserError(`The account "${name}" is in use by ${account.panes.join(', ')}. Close those panes first.`);
    if (!dryRun) await removeAccount(name);
    return account;
  });
}
