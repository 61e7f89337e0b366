import { NewAgentDialog } from '../features/agents/new-agent.ts';
import { type Action, targetPane } from './action.ts';

const group = 'Agents';

export const agentActions: Action[] = [
  {
    name: 'new-agent',
    keys: ['a'],
    group,
    help: 'Start an agent in a new worktree',
    brief: 'new agent',
    async run(app) {
      const [choices, accounts] = await Promise.all([
        app.host.request('pane.choices', {}),
        app.host.request('account.list', {}),
      ]);
      app.open(
        new NewAgentDialog(
          app,
          choices,
          accounts.map(({ name }) => name),
        ),
      );
    },
  },
  {
    name: 'broadcast',
    keys: ['b'],
    group,
    help: 'Broadcast typing to marked panes, else agents; or stop',
    brief: 'broadcast',
    tmux: 'synchronize-panes',
    run: ({ host }) => host.request('client.broadcast', { to: 'targets' }),
  },
  {
    name: 'broadcast-every',
    keys: ['B'],
    group,
    help: 'Broadcast typing to every pane of the project',
    brief: 'broadcast',
    run: ({ host }) => host.request('client.broadcast', { to: 'every' }),
  },
  {
    name: 'mark',
    keys: ['m'],
    group,
    help: 'Mark or unmark the pane as a broadcast target',
    brief: 'mark',
    run: (app) => app.host.request('pane.mark', { pane: targetPane(app).id }),
  },
];
