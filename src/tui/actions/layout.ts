import { PRESETS } from '../../layout/presets.ts';
import { pick } from '../widgets/picker.ts';
import type { Action } from './action.ts';

const group = 'Layout';

const WAYS = [
  ['Left', 'cols', -1],
  ['Right', 'cols', 1],
  ['Up', 'rows', -1],
  ['Down', 'rows', 1],
] as const;

const resizeActions = (modifier: string, cells: number): Action[] =>
  WAYS.map(([key, axis, sign]) => ({
    name: `resize-${key.toLowerCase()}${cells > 1 ? `-${cells}` : ''}`,
    keys: [`${modifier}-${key}`],
    group,
    help: `Move the pane's edge ${key.toLowerCase()} by ${cells}`,
    brief: cells > 1 ? `resize by ${cells}` : 'resize',
    tmux: `resize-pane -${key[0]}`,
    repeats: true,
    run: ({ host, view }) =>
      view.focused && host.request('layout.resize', { surface: view.focused, axis, edge: 'either', by: sign * cells }),
  }));

/** tmux's keys for the same layouts. */
const PRESET_KEYS = {
  'even-horizontal': 'M-1',
  'even-vertical': 'M-2',
  'main-horizontal': 'M-3',
  'main-vertical': 'M-4',
  tiled: 'M-5',
};

export const layoutActions: Action[] = [
  {
    name: 'zoom',
    keys: ['z'],
    group,
    help: 'Fill the grid with the focused pane, or go back',
    brief: 'zoom',
    tmux: 'resize-pane -Z',
    run: ({ host }) => host.request('layout.zoom', {}),
  },
  ...resizeActions('C', 1),
  ...resizeActions('M', 5),
  {
    name: 'next-layout',
    keys: ['Space'],
    group,
    help: 'Arrange the panes in the next preset layout',
    brief: 'next layout',
    run: async (app) => app.say(`Layout: ${await app.host.request('layout.preset', {})}`),
  },
  ...PRESETS.map(
    (preset): Action => ({
      name: `layout-${preset}`,
      keys: [PRESET_KEYS[preset]],
      group,
      help: preset === 'tiled' ? 'Tile the panes automatically' : `Arrange the panes ${preset}`,
      tmux: `select-layout ${preset}`,
      run: ({ host }) => host.request('layout.preset', { preset }),
    }),
  ),
  {
    name: 'swap-previous',
    keys: ['{'],
    group,
    help: 'Swap the pane with the one before it',
    brief: 'swap',
    tmux: 'swap-pane -U',
    run: ({ host }) => host.request('layout.swap', { by: -1 }),
  },
  {
    name: 'swap-next',
    keys: ['}'],
    group,
    help: 'Swap the pane with the one after it',
    brief: 'swap',
    tmux: 'swap-pane -D',
    run: ({ host }) => host.request('layout.swap', { by: 1 }),
  },
  {
    name: 'break-out',
    keys: ['!'],
    group,
    help: 'Move the pane to a tab of its own',
    brief: 'break out',
    tmux: 'break-pane',
    run: ({ host }) => host.request('layout.break', {}),
  },
  {
    name: 'move-to-tab',
    keys: ['@'],
    group,
    help: 'Move the pane to another tab',
    tmux: 'join-pane',
    run(app) {
      const choice = (name: string, tab: number) => ({
        label: `${tab}: ${name}`,
        choose: () => app.host.request('layout.join', { tab }),
      });
      const items = app.view.tabs.flatMap(({ name, active }, tab) => (active ? [] : choice(name, tab)));
      return items.length > 0 ? pick(app, { title: 'Move the pane to', items }) : app.say('There is no other tab.');
    },
  },
];
