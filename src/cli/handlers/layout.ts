import { ARRANGE } from '../../commands/arrange.ts';
import type { TabInfo } from '../../protocol/requests/layout.ts';
import type { Handlers } from '../handler.ts';
import { table } from '../output.ts';

const flagsOf = ({ active, zoomed }: TabInfo) => [active && 'shown', zoomed && 'zoomed'].filter(Boolean).join(', ');

export const handlers: Handlers<'Layout'> & Handlers<'Tabs and projects'> = {
  zoom: async (input) => ({ json: await ARRANGE.zoom(input) }),
  resize: async (input) => ({ json: await ARRANGE.resize(input) }),
  swap: async (input) => ({ json: await ARRANGE.swap(input) }),
  layout: async (input) => ({ json: await ARRANGE.layout(input) }),
  move: async (input) => ({ json: await ARRANGE.move(input) }),
  tab: async (input) => ({ json: await ARRANGE.tab(input) }),

  async tabs({ request, options, here }) {
    const tabs = await request('tab.list', { pane: here });
    if (tabs.length === 0 || options.json) return { json: tabs, lines: ['No tabs. "canopy new" starts a pane.'] };
    const panes = await request('pane.list', { all: true });
    const nameOf = (id: string) => panes.find((pane) => pane.id === id)?.name ?? id;
    const rows = tabs.map((tab) => [
      `${tab.index}`,
      tab.name,
      tab.layout,
      tab.panes.map(nameOf).join(','),
      flagsOf(tab),
    ]);
    return { json: tabs, lines: await table(['TAB', 'NAME', 'LAYOUT', 'PANES', ''], rows) };
  },
};
