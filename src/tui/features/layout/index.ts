import { PRESETS } from '../../../layout/presets.ts';
import { UserError } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import { ask } from '../../widgets/ask.ts';
import { confirm } from '../../widgets/confirm.ts';
import { pick } from '../../widgets/picker.ts';

const DIRECTIONS = [
  ['left', 'cols', -1],
  ['right', 'cols', 1],
  ['up', 'rows', -1],
  ['down', 'rows', 1],
] as const;

const tabItems = ({ view }: App, choose: (tab: number) => unknown) =>
  view.tabs.map(({ number, name }, tab) => ({ label: `${number}: ${name}`, choose: () => choose(tab) }));

function closeTab(app: App): void {
  const { surfaces } = app.view;
  const panes = surfaces.flatMap((surface) => app.paneAt(surface) ?? []);
  const text = `This ends ${panes.map(({ name }) => name).join(', ') || 'no process'}. Worktrees and their files stay.`;
  confirm(app, { title: 'Close this tab?', text, verb: 'close' }, () =>
    app.host.request('tab.close', { pane: panes[0]?.id }),
  );
}

function registerTabs(app: App): void {
  const { host } = app;
  app.handle('new-tab', () => host.request('pane.new', { worktree: false, placement: 'tab' }));
  for (const tab of ['next', 'previous', 'last'] as const)
    app.handle(`${tab}-tab`, () => host.request('tab.select', { tab }));
  app.handle('select-tab', ({ key = '' }) => {
    const select = (tab: number) => host.request('tab.select', { tab });
    const digit = /(?:^|-)(\d)$/.exec(key)?.[1];
    if (!digit) return pick(app, { title: 'Tabs', items: tabItems(app, select) });
    // Where tabs count from 1, the 0 at the end of the keyboard's row is the tenth.
    const place = (number: number) => app.view.tabs.findIndex((tab) => tab.number === number);
    const tab = digit === '0' && place(0) < 0 ? place(10) : place(Number(digit));
    if (tab < 0) throw new UserError(`There is no tab ${digit}.`);
    return select(tab);
  });
  app.handle('rename-tab', () => {
    const value = app.view.tabs.find((tab) => tab.active)?.name ?? '';
    ask(app, { title: 'Tab name', value }, (name) => host.request('tab.rename', { name }));
  });
  app.handle('move-tab-left', () => host.request('tab.move', { to: 'previous' }));
  app.handle('move-tab-right', () => host.request('tab.move', { to: 'next' }));
  app.handle('close-tab', () => closeTab(app));
  app.handle('break-out', () => host.request('layout.break', {}));
  app.handle('move-to-tab', () => {
    const join = (tab: number) => host.request('layout.join', { tab });
    const items = tabItems(app, join).filter((_, tab) => !app.view.tabs[tab]?.active);
    return items.length > 0 ? pick(app, { title: 'Move the pane to', items }) : app.say('There is no other tab.');
  });
}

export function register(app: App): void {
  const { host } = app;
  for (const [to, axis, sign] of DIRECTIONS) {
    const resize = (cells: number) => {
      const surface = app.view.focused;
      return surface && host.request('layout.resize', { surface, axis, edge: 'either', by: sign * cells });
    };
    app.handle(`focus-${to}`, () => host.request('layout.move', { to }));
    app.handle(`resize-${to}`, () => resize(1));
    app.handle(`resize-${to}-5`, () => resize(5));
  }
  app.handle('next-pane', () => host.request('layout.move', { to: 'next' }));
  app.handle('last-pane', () => host.request('layout.move', { to: 'last' }));
  app.handle('zoom', () => host.request('layout.zoom', {}));
  app.handle('next-layout', async () => app.say(`Layout: ${(await host.request('layout.preset', {})).layout}`));
  for (const preset of PRESETS) app.handle(`layout-${preset}`, () => host.request('layout.preset', { preset }));
  app.handle('swap-previous', () => host.request('layout.swap', { by: -1 }));
  app.handle('swap-next', () => host.request('layout.swap', { by: 1 }));
  registerTabs(app);
}
