import { type NamedKind, plain, type Suggestion } from '../../../commands/suggest.ts';
import type { App } from '../../core/app.ts';

/** Lists the names that the prompt completes, from the view or from the host. */
export async function namesIn({ view, host }: App, kind: NamedKind, worktree = ''): Promise<Suggestion[]> {
  switch (kind) {
    case 'pane':
      return view.panes.map(({ name, program }) => ({ word: name, description: program }));
    case 'worktree':
      return view.worktrees.map(({ name }) => ({ word: name, description: 'worktree' }));
    case 'tab':
      return view.tabs.map(({ number, name }) => ({ word: `${number}`, description: name }));
    case 'agent':
      return (await host.request('pane.choices', {})).agents.map(({ name, title }) => ({
        word: name,
        description: title,
      }));
    case 'account':
      return plain((await host.request('account.list', {})).map(({ name }) => name));
    case 'removedWorktree':
      return plain([...new Set((await host.request('worktree.removed', {})).map(({ name }) => name))], 'removed');
    case 'checkpoint':
      return (await host.request('checkpoint.list', { worktree })).map(({ id, label }) => ({
        word: id,
        description: label,
      }));
  }
}
