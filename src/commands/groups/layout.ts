import type { Command } from '../command.ts';

const target = 'focus';

// biome-ignore format: a table reads best with one row to a line
export const LAYOUT = [
  { name: 'zoom', help: 'Fill the grid with the focused pane, or go back', target, keys: ['z'], menu: 'zoom', tmux: 'resize-pane -Z' },
  { name: 'resize-left', help: "Move the pane's edge left by 1", target, keys: ['C-Left'], menu: 'resize', tmux: 'resize-pane -L', repeats: true },
  { name: 'resize-right', help: "Move the pane's edge right by 1", target, keys: ['C-Right'], menu: 'resize', tmux: 'resize-pane -R', repeats: true },
  { name: 'resize-up', help: "Move the pane's edge up by 1", target, keys: ['C-Up'], menu: 'resize', tmux: 'resize-pane -U', repeats: true },
  { name: 'resize-down', help: "Move the pane's edge down by 1", target, keys: ['C-Down'], menu: 'resize', tmux: 'resize-pane -D', repeats: true },
  { name: 'resize-left-5', help: "Move the pane's edge left by 5", target, keys: ['M-Left'], menu: 'resize by 5', tmux: 'resize-pane -L', repeats: true },
  { name: 'resize-right-5', help: "Move the pane's edge right by 5", target, keys: ['M-Right'], menu: 'resize by 5', tmux: 'resize-pane -R', repeats: true },
  { name: 'resize-up-5', help: "Move the pane's edge up by 5", target, keys: ['M-Up'], menu: 'resize by 5', tmux: 'resize-pane -U', repeats: true },
  { name: 'resize-down-5', help: "Move the pane's edge down by 5", target, keys: ['M-Down'], menu: 'resize by 5', tmux: 'resize-pane -D', repeats: true },
  { name: 'next-layout', help: 'Arrange the panes in the next preset layout', target, keys: ['Space'], menu: 'next layout' },
  { name: 'layout-even-horizontal', help: 'Arrange the panes even-horizontal', target, keys: ['M-1'], tmux: 'select-layout even-horizontal' },
  { name: 'layout-even-vertical', help: 'Arrange the panes even-vertical', target, keys: ['M-2'], tmux: 'select-layout even-vertical' },
  { name: 'layout-main-horizontal', help: 'Arrange the panes main-horizontal', target, keys: ['M-3'], tmux: 'select-layout main-horizontal' },
  { name: 'layout-main-vertical', help: 'Arrange the panes main-vertical', target, keys: ['M-4'], tmux: 'select-layout main-vertical' },
  { name: 'layout-tiled', help: 'Tile the panes automatically', target, keys: ['M-5'], tmux: 'select-layout tiled' },
  { name: 'layout-focus', help: 'Show one worktree at a time: its agent, and its shell and server', target, keys: ['M-6'] },
  { name: 'swap-previous', help: 'Swap the pane with the one before it', target, keys: ['{'], menu: 'swap', tmux: 'swap-pane -U' },
  { name: 'swap-next', help: 'Swap the pane with the one after it', target, keys: ['}'], menu: 'swap', tmux: 'swap-pane -D' },
  { name: 'break-out', help: 'Move the pane to a tab of its own', target, keys: ['!'], menu: 'break out', tmux: 'break-pane' },
  { name: 'move-to-tab', help: 'Move the pane to another tab', target, keys: ['@'], tmux: 'join-pane' },
] as const satisfies Command[];

// biome-ignore format: a table reads best with one row to a line
export const TABS = [
  { name: 'new-tab', help: 'Open a shell in a new tab', keys: ['c'], menu: 'new tab', tmux: 'new-window' },
  { name: 'next-tab', help: 'Go to the next tab', keys: ['n'], menu: 'switch tab', tmux: 'next-window' },
  { name: 'previous-tab', help: 'Go to the previous tab', keys: ['p'], menu: 'switch tab', tmux: 'previous-window' },
  { name: 'last-tab', help: 'Go to the tab that was shown before', keys: ['l'], menu: 'switch tab', tmux: 'last-window' },
  { name: 'select-tab', help: 'Go to a tab by its number', keys: [...'0123456789'], menu: 'switch tab', tmux: 'select-window' },
  { name: 'rename-tab', help: 'Name the tab', target, keys: [','], menu: 'name tab', tmux: 'rename-window' },
  { name: 'close-tab', help: 'Close every pane of the tab', target, keys: ['&'], tmux: 'kill-window' },
  { name: 'projects', help: 'Switch to another project', keys: ['s'], menu: 'projects', tmux: 'choose-session' },
  { name: 'sidebar', help: 'Choose a pane or a parked worktree in the sidebar', keys: ['w'], menu: 'sidebar', tmux: 'choose-tree' },
  { name: 'toggle-sidebar', help: 'Hide or show the sidebar', keys: ['W'] },
] as const satisfies Command[];
