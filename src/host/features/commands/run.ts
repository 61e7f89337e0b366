// Runs a bound command line by starting the CLI on the host's machine, so that a key can do all that a script can.
import { once } from 'node:events';
import { join } from 'node:path';
import { PANE_TOKEN } from '../../../panes/environment.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { expandHome, paths } from '../../../store/paths.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Context } from '../../core/socket/context.ts';
import { Popup, surroundingsOf } from '../popup/index.ts';

export async function expandWords({ focus, words }: CheckedParams<'command.expand'>, { attached, client }: Context) {
  const { variables, pane } = await surroundingsOf(attached.project, focus);
  const valueOfVariable = (_: string, name: string) => {
    // A review is named by its worktree, whose agent usually has that name too but does not have the focus.
    if (/^CANOPY_PANE(_NAME)?$/.test(name) && (!pane || pane.id !== focus))
      throw new UserError(`No pane has the focus, so $${name} is not set and the command was not run.`);
    const value = variables[name] ?? client.env[name];
    if (typeof value === 'string') return value;
    const why = /^CANOPY_(WORKTREE|BRANCH|PORT)$/.test(name) ? ' Focus a pane that has a worktree.' : '';
    throw new UserError(`$${name} is not set here, so the command was not run.${why}`);
  };
  return words.map((word) =>
    word.startsWith('~') ? expandHome(word) : word.replace(/^\$\{?(\w+)\}?/, valueOfVariable),
  );
}

export async function runCommand({ focus, words, startsPane }: CheckedParams<'command.run'>, context: Context) {
  const askedAt = performance.now();
  const { host, client, attached, requester } = context;
  const { project } = attached;
  const { top, variables } = await surroundingsOf(project, focus);
  const env = {
    ...client.env,
    ...variables,
    PWD: top,
    CANOPY_HOST: paths.socket,
    ...(paths.separateHome && { CANOPY_HOME: paths.separateHome }),
    // The command has the rights of the client that asked for it.
    ...(client.token && { [PANE_TOKEN]: client.token }),
  };
  requester.throwIfCancelled();
  const command = { file: process.execPath, args: [join(__dirname, '../bin/canopy.js'), ...words], cwd: top, env };
  const underWay = () => client.send('commandUnderWay', {});
  // A new pane shows its own set-up, which a popup would cover.
  const popup = new Popup(context, command, { title: words.join(' '), shows: startsPane ? 'never' : 'ifSlow' });
  void popup.appeared.then(underWay);
  const focusNew = (pane: Pane) => {
    if (pane.project !== project) return;
    host.off('paneAdded', focusNew);
    if (attached.typedAt < askedAt && attached.project === project) attached.focus(pane.surface);
    underWay();
  };
  if (startsPane) host.on('paneAdded', focusNew);
  const unsubscribe = requester.onCancel(() => popup.close());
  try {
    const exitCode = await popup.exited;
    // The host cannot know how far the command got. With no answer, the client says that it may or may not have been done.
    if (host.stopping.aborted && !client.gone.aborted) await once(client.gone, 'abort');
    requester.throwIfCancelled();
    return { exitCode, lines: popup.lines() };
  } finally {
    host.off('paneAdded', focusNew);
    unsubscribe();
    popup.close();
  }
}
