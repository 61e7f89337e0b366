import type { App } from '../core/app.ts';
import { counted } from '../core/chrome/states.ts';
import { KeySheet } from '../features/help/key-sheet.ts';
import { pick } from '../widgets/picker.ts';
import type { Action } from './action.ts';
import { keySections } from './key-sections.ts';
import { Keymap, keysLabel } from './keymap.ts';

const group = 'Other';

function openPalette(app: App): void {
  const { keymap } = app;
  const items = keymap.actions.map((action) => ({
    label: action.name,
    detail: action.help,
    aside: keysLabel(keymap.keysOf(action)),
    alias: action.tmux,
    choose: () => app.run(action.name),
  }));
  pick(app, { title: 'Commands', items });
}

async function reloadConfig(app: App): Promise<void> {
  app.settings = await app.host.request('client.settings', {});
  app.keymap = new Keymap(app.keymap.actions, app.settings);
  app.say('The config has been read again.');
  for (const text of app.keymap.warnings) app.say(text, 'warning');
}

export const otherActions: Action[] = [
  {
    name: 'detach',
    keys: ['d'],
    group,
    help: 'Leave, with everything still running',
    brief: 'detach',
    tmux: 'detach-client',
    overOverlays: true,
    run: (app) =>
      app.emit(
        'leave',
        `Detached from ${app.view.project.name} (${counted(app.view.panes.length, 'pane')}). Run "canopy" there to come back.`,
      ),
  },
  {
    name: 'palette',
    keys: [':'],
    group,
    help: 'Find and run any command',
    brief: 'commands',
    overOverlays: true,
    run: openPalette,
  },
  {
    name: 'help',
    keys: ['?'],
    group,
    help: 'List every key; / searches them',
    tmux: 'list-keys',
    overOverlays: true,
    run: (app) => app.open(new KeySheet(app, `Keys: press ${app.keymap.prefix} first`, keySections(app.keymap))),
  },
  {
    name: 'reload-config',
    keys: [],
    group,
    help: 'Read the config file again',
    tmux: 'source-file',
    overOverlays: true,
    run: reloadConfig,
  },
  {
    name: 'redraw',
    keys: ['C-l'],
    group,
    help: 'Draw the whole screen again',
    tmux: 'refresh-client',
    overOverlays: true,
    run: (app) => app.display.repaint(),
  },
];
