import { Composer } from '../features/prompts/composer.ts';
import { QueueList } from '../features/prompts/queue-list.ts';
import { type Action, targetPane } from './action.ts';

const group = 'Agents';

export const promptActions: Action[] = [
  {
    name: 'attend',
    keys: ['Tab'],
    group,
    help: 'Go to the agent that has waited longest, then to those that are done',
    brief: 'who needs me',
    run: async (app) => (await app.host.request('attention.next', {})) || app.say('No other pane needs you.'),
  },
  {
    name: 'compose',
    keys: ['e'],
    group,
    help: 'Write a prompt for the marked panes, or all agents',
    brief: 'prompt',
    run: (app) => app.overlays.some((overlay) => overlay instanceof Composer) || app.open(new Composer(app)),
  },
  {
    name: 'prompt-queue',
    keys: ['Q'],
    group,
    help: 'Show the prompts that are queued or have failed',
    run: async (app) => app.open(new QueueList(app, await app.host.request('prompt.list', {}))),
  },
  {
    name: 'mute',
    keys: ['N'],
    group,
    help: "Turn the pane's notifications off or on",
    async run(app) {
      const { id: pane, name } = targetPane(app);
      const muted = (await app.host.request('attention.states', { pane })).states.length === 0;
      await app.host.request('attention.states', { pane, states: muted ? 'default' : [] });
      app.say(`Notifications from ${name} are ${muted ? 'as the config says' : 'off'}.`);
    },
  },
];
