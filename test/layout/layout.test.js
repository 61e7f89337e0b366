import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSmall } from '../../src/layout/focus.ts';
import { PRESETS } from '../../src/layout/presets.ts';
import { moveEdge, neighbours, touch } from '../../src/layout/tree.ts';
import { Workspace } from '../../src/layout/workspace.ts';

const area = fc.record({
  x: fc.nat(30),
  y: fc.nat(3),
  cols: fc.integer({ min: 1, max: 220 }),
  rows: fc.integer({ min: 1, max: 60 }),
});
const step = fc.record({
  kind: fc.constantFrom('add', 'add', 'split', 'split', 'remove', 'resize', 'swap', 'preset', 'zoom', 'window'),
  pick: fc.nat(),
  axis: fc.constantFrom('cols', 'rows'),
  edge: fc.constantFrom('start', 'end', 'either'),
  by: fc.integer({ min: -60, max: 60 }),
  area,
});

function coverage(tiles, { x, y, cols, rows }) {
  const counts = new Uint8Array(cols * rows);
  let cells = 0;
  for (const { rect } of tiles) {
    cells += rect.cols * rect.rows;
    for (let row = rect.y; row < rect.y + rect.rows; row++) {
      for (let col = rect.x; col < rect.x + rect.cols; col++) counts[(row - y) * cols + col - x]++;
    }
  }
  return { cells, eachOnce: counts.every((count) => count === 1) };
}

test('any layout covers its area exactly, and holds every surface once', () => {
  const holds = (first, steps) => {
    const workspace = new Workspace();
    const layout = workspace.attach(first);
    const open = new Set();
    for (const [index, { kind, pick, axis, edge, by, area }] of steps.entries()) {
      const surface = [...open][pick % open.size];
      const tab = workspace.tabOf(surface);
      if (kind === 'window') layout.area = area;
      else if (kind === 'add' || kind === 'split' || !tab) {
        workspace.roles.set(`pane:${index}`, { worktree: [null, 'a', 'b'][pick % 3], isAgent: by > 0 });
        workspace.add(`pane:${index}`, kind === 'split' && tab ? { beside: surface, axis } : 'auto', layout);
        open.add(`pane:${index}`);
      } else if (kind === 'remove') open.delete(surface) && workspace.remove(surface);
      else if (kind === 'resize')
        tab.shape(moveEdge(tab.screenOf(surface, layout.area), layout.area, { surface, axis, edge, by }), layout.area);
      else if (kind === 'swap') tab.swap(surface, tab.surfaces[0]);
      else if (kind === 'preset') tab.choosePreset(PRESETS[pick % PRESETS.length], layout.area);
      else {
        layout.focus(surface);
        layout.toggleZoom();
      }
      for (const each of workspace.tabs) {
        expect(coverage(layout.layOut(each).shown, layout.area)).toEqual({
          cells: layout.area.cols * layout.area.rows,
          eachOnce: true,
        });
        expect(
          each
            .tiles(layout.area)
            .map((tile) => tile.surface)
            .sort(),
        ).toEqual(each.surfaces.toSorted());
      }
    }
    expect(workspace.tabs.flatMap((tab) => tab.surfaces).sort()).toEqual([...open].sort());
  };
  fc.assert(fc.property(area, fc.array(step, { maxLength: 25, size: 'max' }), holds), { seed: 3, numRuns: 200 });
});

test('automatic tiles never fall under 36x10: a new tab opens instead, or a small window shows one at a time', () => {
  const holds = (window, count) => {
    const workspace = new Workspace();
    const layout = workspace.attach(window);
    for (let index = 0; index < count; index++) workspace.add(`pane:${index}`, 'auto', layout);
    const room = Math.max(1, Math.floor(window.cols / 36) * Math.floor(window.rows / 10));
    expect(workspace.tabs.length).toBe(isSmall(window) ? 1 : Math.ceil(count / room));
    const shared = workspace.tabs.filter((tab) => tab.surfaces.length > 1).flatMap((tab) => tab.tiles(window));
    const least = { cols: Math.min(36, window.cols), rows: Math.min(10, window.rows) };
    expect(shared.filter(({ rect }) => rect.cols < least.cols || rect.rows < least.rows)).toEqual([]);
  };
  fc.assert(fc.property(area, fc.integer({ min: 1, max: 40 }), holds), { seed: 4, numRuns: 200 });
});

test('neighbours are across an edge, and wrap round the grid', () => {
  const rect = (x, y, cols, rows) => ({ x, y, cols, rows });
  const tiles = [
    { surface: 'left', rect: rect(20, 0, 40, 20) },
    { surface: 'top', rect: rect(60, 0, 40, 10) },
    { surface: 'bottom', rect: rect(60, 10, 40, 10) },
  ];
  expect(neighbours(tiles, 'left', 'right')).toEqual(['top', 'bottom']);
  expect(neighbours(tiles, 'bottom', 'right')).toEqual(['left']);
  expect(neighbours(tiles, 'top', 'up')).toEqual(['bottom']);
  expect(neighbours(tiles, 'left', 'down')).toEqual([]);
});

/** Adds surfaces named `WORKTREE` for an agent, and `WORKTREE.NAME` for what runs beside it. */
function workspaceOf(area, ...names) {
  const workspace = new Workspace();
  const layout = workspace.attach(area);
  for (const name of names) {
    workspace.roles.set(name, { worktree: name.split('.')[0], isAgent: !name.includes('.') });
    workspace.add(name, 'auto', layout);
  }
  const shown = () => layout.layOut(layout.tab).shown.map(({ surface }) => surface);
  return { workspace, layout, shown };
}

const LARGE = { x: 34, y: 0, cols: 166, rows: 49 };
const SMALL = { x: 25, y: 0, cols: 55, rows: 23 };

test("a worktree's pane or review opens next to its agent, wherever that is in the grid", () => {
  const agents = ['a', 'b', 'c', 'd', 'e'];
  for (const agent of agents) {
    for (const added of [`${agent}.web`, `diff:${agent}`]) {
      const { workspace, layout } = workspaceOf(LARGE, ...agents);
      workspace.roles.set(`${agent}.web`, { worktree: agent, isAgent: false });
      workspace.add(added, 'auto', layout);
      expect(touch(layout.tab.tiles(LARGE), agent, added)).toBe(true);
    }
  }
});

test('a worktree whose tab is full moves to a tab of its own, and takes no room from another', () => {
  const agents = [...'abcdefghijklmnop'];
  const { workspace, layout } = workspaceOf(LARGE, ...agents, 'c.web', 'c.shell');
  expect(workspace.tabs.map(({ surfaces }) => surfaces.length)).toEqual([15, 3]);
  expect(workspace.tabOf('c').surfaces.toSorted()).toEqual(['c', 'c.shell', 'c.web']);
  expect(layout.tab.surfaces).toContain('a');
});

test('in the focus layout, arrows cross to the next worktree, and moving resizes nothing', () => {
  const { layout, shown } = workspaceOf(LARGE, 'a', 'b', 'a.shell', 'a.web');
  layout.tab.choosePreset('focus', LARGE);
  layout.focus('a');
  const sizes = layout.layOut(layout.tab).all;
  expect(shown().sort()).toEqual(['a', 'a.shell', 'a.web']);
  for (const direction of ['right', 'right']) layout.focus(layout.neighbour(direction));
  expect(shown()).toEqual(['b']);
  expect(layout.layOut(layout.tab).all).toEqual(sizes);
});

test('tiles that were chosen in a small window stay, and those from a large one do not', () => {
  const { layout, shown } = workspaceOf(LARGE, 'a', 'b');
  layout.tab.choosePreset('even-vertical', LARGE);
  layout.area = SMALL;
  expect(shown()).toEqual(['a']);
  layout.tab.choosePreset('even-vertical', SMALL);
  expect(shown()).toEqual(['a', 'b']);
});
