import { PRESETS } from '../../layout/presets.ts';
import type { Command } from '../command.ts';

const selecting = (word: string) => (/^(next|previous|last|\d+)$/.test(word) ? `tab select ${word}` : undefined);

const target = 'focus';
const PANE = { name: 'pane', kind: 'pane', optional: true } as const;
const CELLS = { kind: 'count', preset: '1' } as const;

// biome-ignore format: a table reads best with one row to a line
export const LAYOUT = [
  {
    name: 'zoom',
    help: 'Fill the grid with the focused pane, or go back',
    description: 'Focus a pane and fill the grid with it, or go back',
    target,
    args: [PANE],
    options: [{ flags: '--on', help: 'stay zoomed if it is already' }, { flags: '--off', conflicts: ['on'], help: 'only undo a zoom' }],
    examples: ['canopy zoom fix', 'canopy zoom --off'],
    keys: ['z'], menu: 'zoom', tmux: 'resize-pane -Z',
  },
  {
    name: 'resize',
    help: "Move a pane's edge, or give it a size",
    description: "Move a pane's edge, or give it a size. No pane is made too small to use",
    args: [PANE],
    options: [
      { flags: '--left [cells]', ...CELLS, help: 'move its edge left' },
      { flags: '--right [cells]', ...CELLS, conflicts: ['left'], help: 'move its edge right' },
      { flags: '--up [cells]', ...CELLS, help: 'move its edge up' },
      { flags: '--down [cells]', ...CELLS, conflicts: ['up'], help: 'move its edge down' },
      { flags: '--width <size>', kind: 'amount', conflicts: ['left', 'right'], help: 'columns, or a share of the grid such as 30%' },
      { flags: '--height <size>', kind: 'amount', conflicts: ['up', 'down'], help: 'rows, or a share of the grid' },
    ],
    examples: ['canopy resize fix --right 10', 'canopy resize server --width 30%'],
  },
  {
    name: 'swap',
    help: 'Swap two panes',
    description: 'Swap two panes, in one tab or in two. If you name only one, it is swapped with the current pane',
    args: [PANE, { ...PANE, name: 'other' }],
    options: [
      { flags: '--previous', help: 'swap the pane with the one before it' },
      { flags: '--next', conflicts: ['previous'], help: 'swap it with the one after it, which is the default if no pane is named' },
    ],
    examples: ['canopy swap fix server', 'canopy swap fix --next'],
  },
  {
    name: 'layout',
    help: "Arrange a tab's panes in a preset layout",
    description: `Arrange a tab's panes in a preset layout: ${PRESETS.join(', ')}, or the next of these`,
    args: [{ name: 'name', kind: [...PRESETS, 'next'] }],
    options: [{ flags: '--pane <pane>', kind: 'pane', help: "arrange this pane's tab" }],
    examples: ['canopy layout main-vertical', 'canopy layout focus'],
  },
  {
    name: 'move',
    help: 'Move panes to another tab',
    args: [{ name: 'panes', kind: 'panes', optional: true }],
    options: [{ flags: '--tab <tab>', kind: 'destination', required: true, help: "the tab's number or name, or \"new\"" }],
    examples: ['canopy move server --tab new', 'canopy move fix,try --tab 1'],
  },
  { name: 'resize-left', help: "Move the pane's edge left by 1", target, keys: ['C-Left'], menu: 'resize', tmux: 'resize-pane -L', repeats: true },
  { name: 'resize-right', help: "Move the pane's edge right by 1", target, keys: ['C-Right'], menu: 'resize', tmux: 'resize-pane -R', repeats: true },
  { name: 'resize-up', help: "Move the pane's edge up by 1", target, keys: ['C-Up'], menu: 'resize', tmux: 'resize-pane -U', repeats: true },
  { name: 'resize-down', help: "Move the pane's edge down by 1", target, keys: ['C-Down'], menu: 'resize', tmux: 'resize-pane -D', repeats: true },
  { name: 'resize-left-5', help: "Move the pane's edge left by 5", target, keys: ['M-Left'], menu: 'resize by 5', tmux: 'resize-pane -L', repeats: true },
  { name: 'resize-right-5', help: "Move the pane's edge right by 5", target, keys: ['M-Right'], menu: 'resize by 5', tmux: 'resize-pane -R', repeats: true },
  { name: 'resize-up-5', help: "Move the pane's edge up by 5", target, keys: ['M-Up'], menu: 'resize by 5', tmux: 'resize-pane -U', repeats: true },
  { name: 'resize-down-5', help: "Move the pane's edge down by 5", target, keys: ['M-Down'], menu: 'resize by 5', tmux: 'resize-pane -D', repeats: true },
  { name: 'next-layout', help: 'Arrange the panes in the next preset layout', target, keys: ['Space'], menu: 'next layout' },
  { name: 'layout-even-horizontal', help: 'Put the panes side by side', target, keys: ['M-1'], tmux: 'select-layout even-horizontal' },
  { name: 'layout-even-vertical', help: 'Put the panes one above the other', target, keys: ['M-2'], tmux: 'select-layout even-vertical' },
  { name: 'layout-main-horizontal', help: 'Put one large pane above the others', target, keys: ['M-3'], tmux: 'select-layout main-horizontal' },
  { name: 'layout-main-vertical', help: 'Put one large pane to the left of the others', target, keys: ['M-4'], tmux: 'select-layout main-vertical' },
  { name: 'layout-tiled', help: 'Tile the panes automatically', target, keys: ['M-5'], tmux: 'select-layout tiled' },
  { name: 'layout-focus', help: 'Show one worktree at a time: its agent, and its shell and server', target, keys: ['M-6'] },
  { name: 'swap-previous', help: 'Swap the pane with the one before it', target, keys: ['{'], menu: 'swap', tmux: 'swap-pane -U' },
  { name: 'swap-next', help: 'Swap the pane with the one after it', target, keys: ['}'], menu: 'swap', tmux: 'swap-pane -D' },
  { name: 'break-out', help: 'Move the pane to a tab of its own', target, keys: ['!'], menu: 'break out', tmux: 'break-pane' },
  { name: 'move-to-tab', help: 'Move the pane to another tab', target, keys: ['@'], tmux: 'join-pane' },
] as const satisfies Command[];

// biome-ignore format: a table reads best with one row to a line
export const TABS = [
  { name: 'tabs', help: 'List the tabs, with their layouts and panes', examples: ['canopy tabs', 'canopy tabs --json'], tmux: 'list-windows' },
  {
    name: 'tab',
    help: 'Open, select, rename, move or close a tab',
    description: 'Open, select, rename, move or close a tab. A tab is its number or name, or next, previous or last',
    args: [{ name: 'new|select|rename|move|close', kind: ['new', 'select', 'rename', 'move', 'close'], meant: selecting }, { name: 'name-or-tab', kind: 'tab', optional: true }],
    takesCommandLine: true,
    options: [{ flags: '--tab <tab>', kind: 'tab', help: 'the tab to rename or move, in place of the current one' }],
    examples: ['canopy tab new logs -- tail -f app.log', 'canopy tab select 2', 'canopy tab rename api --tab 1', 'canopy tab move previous', 'canopy tab close logs'],
  },
  { name: 'new-tab', help: 'Open a shell in a new tab', keys: ['c'], menu: 'new tab', tmux: 'new-window' },
  { name: 'next-tab', help: 'Go to the next tab', keys: ['n'], menu: 'switch tab', tmux: 'next-window' },
  { name: 'previous-tab', help: 'Go to the previous tab', keys: ['p'], menu: 'switch tab', tmux: 'previous-window' },
  { name: 'last-tab', help: 'Go to the tab that was shown before', keys: ['l'], menu: 'switch tab', tmux: 'last-window' },
  { name: 'select-tab', help: 'Go to a tab by its number', keys: [...'0123456789'], menu: 'switch tab', tmux: 'select-window' },
  { name: 'rename-tab', help: 'Name the tab', target, keys: [','], menu: 'name tab', tmux: 'rename-window' },
  { name: 'move-tab-left', help: 'Move the tab one place to the left', keys: ['<'], tmux: 'swap-window -t -1', repeats: true },
  { name: 'move-tab-right', help: 'Move the tab one place to the right', keys: ['>'], tmux: 'swap-window -t +1', repeats: true },
  { name: 'close-tab', help: 'Close every pane of the tab', target, keys: ['&'], tmux: 'kill-window' },
  { name: 'projects', help: 'Switch to another project', keys: ['s'], menu: 'projects', tmux: 'choose-session' },
  { name: 'machines', help: 'List the machines, and reconnect or log in to one', keys: ['H'] },
  { name: 'forward-port', help: "Bring a remote pane's port to localhost", target: 'pane', keys: ['u'] },
  { name: 'accept-copy', help: 'Let a program on another machine set your clipboard', keys: ['Y'], keepsOverlays: true },
  { name: 'sidebar', help: 'Choose a pane or a parked worktree in the sidebar', keys: ['w'], menu: 'sidebar', tmux: 'choose-tree' },
  { name: 'toggle-sidebar', help: 'Hide or show the sidebar', keys: ['W'] },
] as const satisfies Command[];
