/** About what canopy tiles into one tab at this size. */
const PANES_PER_TAB = 12;

export const groupsOf = (size, items) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

export const inTabs = (panes) => groupsOf(PANES_PER_TAB, panes);

export const PREFIX = '\x02';

/** The keys that tmux and canopy share. */
export const PREFIX_KEYS = {
  nextTab: { before: [PREFIX], key: 'n' },
  previousTab: { before: [PREFIX], key: 'p' },
};
