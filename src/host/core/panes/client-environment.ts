// What a client's environment may give to panes other than the one that the client runs in.
import { LEADING_BACK } from '../../../panes/accounts/environment.ts';
import { isCredential, matchesName, without } from '../../../panes/credentials.ts';
import { type Environment, userEnvironment } from '../../../panes/environment.ts';
import { secrets } from '../../../panes/secrets.ts';
import { paths } from '../../../store/paths.ts';
import type { Host } from '../host.ts';
import { holderOf, withheldFrom } from '../socket/rights.ts';

/** These are no secrets, but they choose whose login is used or where it is sent. */
const ROUTING = ['ANTHROPIC_*', 'OPENAI_*', 'COPILOT_PROVIDER_*', 'GOOGLE_CLOUD_*', 'AWS_*', '*_BASE_URL'];

/**
 * `env` is always the user's own: in an account's pane, whatever belongs to the account is replaced by what the user
 * had outside it. `passable` still has the account's values, for a name that the user gives with `--env`.
 */
export function clientEnvironments(host: Host, token: string | undefined, sent: Environment) {
  secrets.learn(sent);
  const passable = { ...withheldFrom(host, token), ...userEnvironment(sent) };
  if (!sent.CANOPY_ACCOUNT || sent.CANOPY_HOST !== paths.socket) return { env: passable, passable };

  const holder = token ? holderOf(host, token) : undefined;
  // A terminal that was started from the pane may have outlived its token.
  const pane = holder ?? host.projects.panes().find(({ id }) => id === sent.CANOPY_PANE);
  const outside = holder?.launch?.userEnv ?? {};
  const patterns = [...ROUTING, ...Object.values(host.config.agents).flatMap((agent) => agent?.pass_env ?? [])];
  const passed = pane?.program.passed?.filter((name) => name !== 'PATH' && name !== 'HOME') ?? [];
  const isAccounts = ([name, value]: [string, string]) =>
    LEADING_BACK.includes(name) || passed.includes(name) || matchesName(patterns, name) || isCredential(name, value);
  const accounts = Object.keys(Object.fromEntries(Object.entries(passable).filter(isAccounts)));
  const users = Object.fromEntries(Object.entries(outside).filter(isAccounts));
  return { env: { ...without(passable, accounts), ...users }, passable };
}
