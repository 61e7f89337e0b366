import { resolve } from 'node:path';
import type { ProjectView } from '../../protocol/view.ts';
import { expandHome } from '../../store/paths.ts';
import type { App } from '../core/app.ts';
import { counted } from '../core/chrome/states.ts';
import { SidebarNavigator } from '../features/sidebar/sidebar-navigator.ts';
import { ask } from '../widgets/ask.ts';
import { confirm } from '../widgets/confirm.tsx';
import { pick } from '../widgets/picker.ts';
import type { Action } from './action.ts';

const group = 'Tabs and projects';

function chooseProject(app: App): void {
  const { project, otherProjects } = app.view;
  const open = (directory: string) => app.host.request('client.project', { directory });
  const item = ({ name, root, panes, waiting, done }: ProjectView) => ({
    label: name,
    detail: [counted(panes, 'pane'), waiting && `${waiting} waiting`, done && `${done} done`, root]
      .filter(Boolean)
      .join(' · '),
    choose: () => open(root),
  });
  const openAnother = () =>
    ask(app, { title: 'Directory', value: '' }, (path) => open(resolve(project.root, expandHome(path.trim()))));
  pick(app, {
    title: 'Projects',
    items: [...otherProjects.map(item), item(project), { label: 'Open a directory…', choose: openAnother }],
  });
}

function closeTab(app: App): void {
  const { surfaces } = app.view;
  const panes = surfaces.flatMap((surface) => app.paneAt(surface) ?? []);
  const text = `This ends ${panes.map(({ name }) => name).join(', ') || 'no process'}. Worktrees and their files stay.`;
  confirm(app, { title: 'Close this tab?', text, verb: 'close' }, async () => {
    for (const surface of surfaces) {
      const pane = app.paneAt(surface);
      await (pane ? app.host.request('pane.close', { pane: pane.id }) : app.host.request('layout.close', { surface }));
    }
  });
}

export const tabActions: Action[] = [
  {
    name: 'new-tab',
    keys: ['c'],
    group,
    help: 'Open a shell in a new tab',
    brief: 'new tab',
    tmux: 'new-window',
    run: ({ host }) => host.request('pane.new', { worktree: false, placement: 'tab' }),
  },
  ...(['next', 'previous', 'last'] as const).map(
    (tab): Action => ({
      name: `${tab}-tab`,
      keys: [tab.charAt(0)],
      group,
      help: tab === 'last' ? 'Go to the tab that was shown before' : `Go to the ${tab} tab`,
      brief: 'switch tab',
      tmux: `${tab}-window`,
      run: ({ host }) => host.request('tab.select', { tab }),
    }),
  ),
  {
    name: 'select-tab',
    keys: [...'0123456789'],
    group,
    help: 'Go to a tab by its number',
    brief: 'switch tab',
    tmux: 'select-window',
    run(app, key) {
      const select = (tab: number) => app.host.request('tab.select', { tab });
      const digit = /(?:^|-)(\d)$/.exec(key ?? '')?.[1];
      if (digit) return select(Number(digit));
      return pick(app, {
        title: 'Tabs',
        items: app.view.tabs.map(({ name }, tab) => ({ label: `${tab}: ${name}`, choose: () => select(tab) })),
      });
    },
  },
  {
    name: 'rename-tab',
    keys: [','],
    group,
    help: 'Name the tab',
    brief: 'name tab',
    tmux: 'rename-window',
    inPlace: true,
    run(app) {
      const value = app.view.tabs.find((tab) => tab.active)?.name ?? '';
      ask(app, { title: 'Tab name', value }, (name) => app.host.request('tab.rename', { name }));
    },
  },
  {
    name: 'close-tab',
    keys: ['&'],
    group,
    help: 'Close every pane of the tab',
    tmux: 'kill-window',
    inPlace: true,
    run: closeTab,
  },
  {
    name: 'projects',
    keys: ['s'],
    group,
    help: 'Switch to another project',
    brief: 'projects',
    tmux: 'choose-session',
    run: chooseProject,
  },
  {
    name: 'sidebar',
    keys: ['w'],
    group,
    help: 'Choose a pane or a parked worktree in the sidebar',
    brief: 'sidebar',
    tmux: 'choose-tree',
    run: (app, entry) => app.open(new SidebarNavigator(app, entry)),
  },
  {
    name: 'toggle-sidebar',
    keys: ['W'],
    group,
    help: 'Hide or show the sidebar',
    run: ({ host }) => host.request('client.sidebar', {}),
  },
];
