import { PANE_COLOURS } from '../../../protocol/pane-info.ts';
import type { PaneView } from '../../../protocol/view.ts';
import { requirePane } from '../../core/actions.ts';
import type { App, Target } from '../../core/app.ts';
import { ask } from '../../widgets/ask.ts';
import { confirm } from '../../widgets/confirm.ts';
import { pick } from '../../widgets/picker.ts';
import { PaneNumbers } from './pane-numbers.ts';

function close(app: App, target: Target): unknown {
  const { focused } = app.view;
  if (!target.pane && focused && app.tiles.has(focused)) return app.host.request('layout.close', { surface: focused });
  const pane = requirePane(target);
  const closeIt = () => app.host.request('pane.close', { pane: pane.id });
  if (pane.state === 'exited') return closeIt();
  const text = `This ends ${pane.program} and whatever it started.${pane.worktree ? ' Its worktree and files stay.' : ''}`;
  return confirm(app, { title: `Close ${pane.name}?`, text, verb: 'close' }, closeIt);
}

function restart(app: App, pane: PaneView): unknown {
  // The promise is not returned, because ending processes can take seconds and keys would wait for it.
  const restartIt = () => void app.host.request('pane.restart', { pane: pane.id }).catch(app.fail);
  if (pane.state === 'exited' || pane.state === 'asleep') return restartIt();
  const text = `This ends ${pane.program} and whatever it started, and runs it again.`;
  return confirm(app, { title: `Restart ${pane.name}?`, text, verb: 'restart' }, restartIt);
}

export function register(app: App): void {
  const { host } = app;
  app.handle('split-right', () => host.request('layout.split', { axis: 'cols', command: [] }));
  app.handle('split-down', () => host.request('layout.split', { axis: 'rows', command: [] }));
  app.handle('pane-numbers', () => app.open(new PaneNumbers(app)));
  app.handle('close', (target) => close(app, target));
  app.handle('restart', ({ pane }) => restart(app, pane));
  app.handle('rename-pane', ({ pane }) => {
    ask(app, { title: 'Pane name', value: pane.name }, (name) => host.request('pane.rename', { pane: pane.id, name }));
  });
  app.handle('colour-pane', ({ pane }) => {
    const items = [...PANE_COLOURS, null].map((colour) => ({
      label: colour ?? 'none',
      tone: colour ?? undefined,
      choose: () => host.request('pane.colour', { pane: pane.id, colour }),
    }));
    pick(app, { title: `Colour of ${pane.name}`, items });
  });
}
