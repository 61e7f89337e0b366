import { inside } from '../../layout/rect.ts';
import { paneIdOf } from '../../layout/tree.ts';
import { paneFrame } from '../core/chrome/frame-look.ts';
import { drawPaneContent } from '../core/chrome/pane-content.ts';
import { drawBorder } from '../core/compositor/border.ts';
import { Grid } from '../core/compositor/grid.ts';
import { adoptTheme, styleOf } from '../widgets/theme.ts';
import type { Attachment } from './attach.ts';

/** The panes in their borders, which need no layout and so can be shown before Ink is loaded. */
export function firstFrame({ terminal, view, screens }: Attachment): Grid {
  const grid = new Grid(terminal.size);
  adoptTheme(terminal.abilities);
  for (const { surface, rect } of view.tiles) {
    const pane = view.panes.find(({ id }) => id === paneIdOf(surface));
    const screen = pane && screens.get(pane.id);
    if (!screen) continue;
    const { tone, border, focused } = paneFrame(pane, view, surface === view.focused);
    drawBorder(grid, rect, styleOf(tone), border);
    drawPaneContent(grid, inside(rect), screen, focused && pane.state !== 'exited');
  }
  return grid;
}
