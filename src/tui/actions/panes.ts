import { PANE_COLOURS } from '../../protocol/pane-info.ts';
import type { App } from '../core/app.ts';
import { enterCopyMode } from '../features/copy/copy-mode.ts';
import { editHistory } from '../features/copy/edit-history.ts';
import { PaneNumbers } from '../features/panes/pane-numbers.ts';
import { ask } from '../widgets/ask.ts';
import { confirm } from '../widgets/confirm.tsx';
import { pick } from '../widgets/picker.ts';
import { type Action, targetPane } from './action.ts';

const group = 'Panes';

/** A shell with the directory and environment of whatever is chosen. */
function split({ host, target }: App, placement: 'cols' | 'rows') {
  return host.request('pane.new', { in: target.pane?.id ?? target.worktree?.name, worktree: false, placement });
}

function close(app: App): unknown {
  const { focused } = app.view;
  if (!app.target.pane && focused && app.tiles.has(focused))
    return app.host.request('layout.close', { surface: focused });
  const pane = targetPane(app);
  const closeIt = () => app.host.request('pane.close', { pane: pane.id });
  if (pane.state === 'exited') return closeIt();
  const files = pane.worktree ? ' Its worktree and files stay.' : '';
  return confirm(
    app,
    { title: `Close ${pane.name}?`, text: `This ends ${pane.program} and whatever it started.${files}`, verb: 'close' },
    closeIt,
  );
}

export const paneActions: Action[] = [
  {
    name: 'split-right',
    keys: ['%'],
    group,
    help: "Split: a shell to the right, in the pane's directory",
    brief: 'split',
    tmux: 'split-window -h',
    inPlace: true,
    run: (app) => split(app, 'cols'),
  },
  {
    name: 'split-down',
    keys: ['"'],
    group,
    help: "Split: a shell below, in the pane's directory",
    brief: 'split',
    tmux: 'split-window -v',
    inPlace: true,
    run: (app) => split(app, 'rows'),
  },
  ...(['Left', 'Right', 'Up', 'Down'] as const).map((key): Action => {
    const to = key.toLowerCase() as Lowercase<typeof key>;
    const where = { left: 'to the left', right: 'to the right', up: 'above', down: 'below' }[to];
    return {
      name: `focus-${to}`,
      keys: [key],
      group,
      help: `Focus the pane ${where}`,
      brief: 'focus',
      tmux: `select-pane -${key[0]}`,
      repeats: true,
      run: ({ host }) => host.request('layout.move', { to }),
    };
  }),
  {
    name: 'next-pane',
    keys: ['o'],
    group,
    help: 'Focus the next pane',
    brief: 'next, last pane',
    run: ({ host }) => host.request('layout.move', { to: 'next' }),
  },
  {
    name: 'last-pane',
    keys: [';'],
    group,
    help: 'Focus the pane that had the focus before',
    brief: 'next, last pane',
    run: ({ host }) => host.request('layout.move', { to: 'last' }),
  },
  {
    name: 'pane-numbers',
    keys: ['q'],
    group,
    help: 'Number the panes, and focus one by its number',
    brief: 'numbers',
    tmux: 'display-panes',
    run: (app) => app.open(new PaneNumbers(app)),
  },
  {
    name: 'close',
    keys: ['x'],
    group,
    help: 'Close the pane and keep its files',
    brief: 'close',
    tmux: 'kill-pane',
    run: close,
  },
  {
    name: 'rename-pane',
    keys: ['.'],
    group,
    help: 'Rename the pane',
    brief: 'rename',
    run(app) {
      const { id, name } = targetPane(app);
      ask(app, { title: 'Pane name', value: name }, (chosen) =>
        app.host.request('pane.rename', { pane: id, name: chosen }),
      );
    },
  },
  {
    name: 'colour-pane',
    keys: ['C'],
    group,
    help: "Choose a colour for the pane's name and frame",
    brief: 'colour',
    run(app) {
      const { id, name } = targetPane(app);
      const items = [...PANE_COLOURS, null].map((colour) => ({
        label: colour ?? 'none',
        tone: colour ?? undefined,
        choose: () => app.host.request('pane.colour', { pane: id, colour }),
      }));
      pick(app, { title: `Colour of ${name}`, items });
    },
  },
  {
    name: 'copy-mode',
    keys: ['['],
    group,
    help: 'Scroll, search and copy the history',
    brief: 'copy, paste',
    inPlace: true,
    run: (app) => enterCopyMode(app, app.view.focused ?? '', 'keys'),
  },
  {
    name: 'page-up',
    keys: ['PageUp'],
    group,
    help: 'Enter copy mode a page up',
    inPlace: true,
    run: async (app) => (await enterCopyMode(app, app.view.focused ?? '', 'keys'))?.key('PageUp'),
  },
  {
    name: 'paste',
    keys: [']'],
    group,
    help: 'Paste what was copied last',
    brief: 'copy, paste',
    tmux: 'paste-buffer',
    overOverlays: true,
    inPlace: true,
    async run(app) {
      const text = await app.host.request('buffer.get', {});
      return text ? app.keys.paste({ type: 'paste', text }) : app.say('Nothing has been copied yet.');
    },
  },
  {
    name: 'edit-history',
    keys: ['E'],
    group,
    help: "Open the pane's history in $EDITOR",
    run: (app) => editHistory(app, targetPane(app).id),
  },
];
