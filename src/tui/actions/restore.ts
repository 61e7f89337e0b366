import type { App } from '../core/app.ts';
import { confirm } from '../widgets/confirm.tsx';
import { type Action, targetPane } from './action.ts';

function restart(app: App): unknown {
  const pane = targetPane(app);
  // Not returned: ending processes can take seconds, and keys would wait for it.
  const restartIt = () => void app.host.request('pane.restart', { pane: pane.id }).catch(app.fail);
  if (pane.state === 'exited' || pane.state === 'asleep') return restartIt();
  const text = `This ends ${pane.program} and whatever it started, and runs it again.`;
  return confirm(app, { title: `Restart ${pane.name}?`, text, verb: 'restart' }, restartIt);
}

function sleep(app: App): void {
  const { id, name } = targetPane(app);
  app.host
    .request('pane.sleep', { pane: id })
    .then(() => app.say(`${name} is asleep. Any key in it wakes it.`), app.fail);
}

export const restoreActions: Action[] = [
  {
    name: 'restart',
    keys: ['R'],
    group: 'Panes',
    help: "Run the pane again, resuming an agent's conversation",
    tmux: 'respawn-pane',
    run: restart,
  },
  { name: 'sleep', keys: [], group: 'Agents', help: 'Put the agent to sleep, to free its memory', run: sleep },
];
