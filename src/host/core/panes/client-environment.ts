// Decides what a client's environment may give to panes other than the one that the client runs in.
import { fromAll } from '../../../agents/agent.ts';
import { accountVariables } from '../../../panes/accounts/environment.ts';
import { BLANK_GIT_SETTING, isCredential, matchesName, without } from '../../../panes/credentials.ts';
import { type Environment, userEnvironment } from '../../../panes/environment.ts';
import { secrets } from '../../../panes/secrets.ts';
import { paths } from '../../../store/paths.ts';
import type { Host } from '../host.ts';
import { holderOf, withheldFrom } from '../socket/rights.ts';

/**
 * `env` is always the user's own: in an account's pane, whatever belongs to the account is replaced by what the user
 * had outside it. `passable` still has the account's values, for a name that the user gives with `--env`.
 */
export function clientEnvironments(host: Host, token: string | undefined, sent: Environment) {
  secrets.learn(sent);
  const passable = { ...withheldFrom(host, token), ...userEnvironment(sent, host.agents) };
  const holder = token ? holderOf(host, token) : undefined;
  for (const [name, value] of Object.entries(holder?.launch?.given ?? {}))
    if (passable[name] === BLANK_GIT_SETTING) passable[name] = value;
  if (!sent.CANOPY_ACCOUNT || sent.CANOPY_HOST !== paths.socket) return { env: passable, passable };

  // A terminal that was started from the pane may have outlived its token.
  const pane = holder ?? host.projects.panes().find(({ id }) => id === sent.CANOPY_PANE);
  const outside = holder?.launch?.userEnv ?? {};
  const patterns = [
    '*_BASE_URL',
    'AWS_*',
    ...accountVariables(host.agents),
    ...fromAll(host.agents, (agent) => agent.passEnv),
  ];
  const passed = pane?.program.passed?.filter((name) => name !== 'PATH' && name !== 'HOME') ?? [];
  const isAccounts = ([name, value]: [string, string]) =>
    passed.includes(name) || matchesName(patterns, name) || isCredential(name, value);
  const accounts = Object.keys(Object.fromEntries(Object.entries(passable).filter(isAccounts)));
  const users = Object.fromEntries(Object.entries(outside).filter(isAccounts));
  return { env: { ...without(passable, accounts), ...users }, passable };
}
