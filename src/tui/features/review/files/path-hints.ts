import { contains, inside } from '../../../../layout/rect.ts';
import type { Tile } from '../../../../layout/tree.ts';
import { MAIN_CHECKOUT } from '../../../../protocol/diff.ts';
import { continuesPrevious, forEachCell, glyphText, type PackedRow } from '../../../../terminal/packed-row.ts';
import { UNDERLINE } from '../../../../terminal/style.ts';
import type { App } from '../../../core/app.ts';
import { drawPaneContent, firstRowShown } from '../../../core/chrome/pane-content.ts';
import type { Canvas } from '../../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../../core/widget.ts';
import { styleOf } from '../../../widgets/theme.ts';
import type { Manager } from '../reader.ts';

/** The letters that label files, the home row first. `f` and `q` have other uses. */
const LETTERS = 'asdghjklwertyuiopzxcvbnmASDFGHJKLQWERTYUIOPZXCVBNM';
const MOST_WORDS = 2000;

/** A word with a dot or a slash in it, or any word before a line number, in the ways that tools write them. */
const MENTION = /([\p{L}\p{N}_./%@+~=[\]-]+)(?:(?::|#L|\(|", line |,? line )(\d{1,9}))?/gu;

/** Something on a pane's screen that may name a file. */
interface Mention {
  word: string;
  line: number | undefined;
  /** Its cells, which may run over two rows. */
  cells: { x: number; y: number }[];
}

function mentionsIn(rows: readonly PackedRow[]): Mention[] {
  let text = '';
  const cells: Mention['cells'] = [];
  for (const [y, row] of rows.entries()) {
    let x = 0;
    const add = (piece: string) => {
      text += piece;
      while (cells.length < text.length) cells.push({ x, y });
    };
    if (!continuesPrevious(row)) add('\n');
    forEachCell(row, (glyph, width) => {
      add(glyphText(glyph));
      x += width;
    });
  }
  return [...text.matchAll(MENTION)].flatMap(({ 0: whole, 1: raw = '', 2: line, index }) => {
    // Brackets are part of some names, but not those around one; nor is a sentence's full stop.
    const [, lead = '', word = ''] = /^(\[(?![^\]]*\].)|@|[\w-]+=|)(.*?)[.\]]*$/.exec(raw) ?? [];
    if (word.length > 1024 || !/\p{L}/u.test(word) || !(line || /[./]/.test(word))) return [];
    const end = index + (line ? whole.length : lead.length + word.length);
    return { word, line: line ? Number(line) : undefined, cells: cells.slice(index + lead.length, end) };
  });
}

interface Target {
  worktree: string;
  path: string;
  line: number | undefined;
  /** The cells of its name, in the window's coordinates. */
  cells: { x: number; y: number }[];
}

/** Finds the files that a pane names on screen. The lowest come first, since they were printed last. */
async function targetsIn(app: App, { surface, rect }: Tile): Promise<Target[]> {
  const pane = app.paneAt(surface);
  const screen = pane && app.screens.get(pane.id);
  if (!screen || app.widgetAt(surface)) return [];
  const room = inside(rect);
  const top = firstRowShown(screen, room);
  const mentions = mentionsIn(screen.rows.slice(top, top + room.rows)).reverse();
  const words = [...new Set(mentions.map(({ word }) => word))].slice(0, MOST_WORDS);
  if (words.length === 0) return [];
  const paths = await app.host.request('file.recognise', { pane: pane.id, words }).catch(() => []);
  return mentions.flatMap(({ word, line, cells }) => {
    const path = paths[words.indexOf(word)];
    const shown = cells.map(({ x, y }) => ({ x: x + room.x, y: y + room.y })).filter((cell) => contains(room, cell));
    return path && shown.length > 0 ? { worktree: pane.worktree ?? MAIN_CHECKOUT, path, line, cells: shown } : [];
  });
}

/** A letter on each file named in a pane. The panes hold still meanwhile, so that the letters stay on their names. */
class PathHints implements Overlay {
  readonly mode = 'OPEN';
  private readonly targets: (Target & { letter: string })[];

  constructor(
    private readonly manager: Manager,
    private readonly searchIn: string,
    private readonly screens: App['screens'],
    targets: Target[],
  ) {
    const keyOf = ({ worktree: name, path, line }: Target) => [name, path, line].join('\0');
    const keys = [...new Set(targets.map(keyOf))];
    this.targets = targets.flatMap((target) => {
      const letter = LETTERS[keys.indexOf(keyOf(target))];
      return letter ? { ...target, letter } : [];
    });
  }

  hints(): Hint[] {
    return Object.entries({ letter: 'open that file', 'f /': 'search all files', Esc: 'cancel' });
  }

  draw(canvas: Canvas): void {
    const { app } = this.manager;
    for (const { surface, rect } of app.view.tiles) {
      const screen = this.screens.get(app.paneAt(surface)?.id ?? '');
      if (screen && !app.widgetAt(surface)) drawPaneContent(canvas.grid, inside(rect), screen, false);
    }
    const accent = styleOf('accent', { bold: true });
    for (const { cells, letter } of this.targets) {
      for (const [index, { x, y }] of cells.entries()) {
        if (index === 0) canvas.text(x, y, 1, letter, styleOf('warning', { bold: true, inverse: true }));
        else canvas.grid.restyle(x, y, 1, () => ({ ...accent, fg: accent.fg | UNDERLINE }));
        canvas.button({ x, y, cols: 1, rows: 1 }, () => this.key(letter));
      }
    }
  }

  key(name: string): unknown {
    const { app } = this.manager;
    const target = this.targets.find(({ letter }) => letter === name);
    app.close(this);
    if (target) return this.manager.openFile(target.worktree, target.path, { line: target.line, fullScreen: false });
    return ['f', '/', 'Space'].includes(name) && this.manager.findFile(this.searchIn, false);
  }
}

/** Offers the files that are named on screen, or if there are none, all of the worktree's. */
export async function chooseFile(manager: Manager, worktree: string): Promise<void> {
  const { app } = manager;
  const { tiles, focused } = app.view;
  const screens = new Map(app.screens);
  const ordered = tiles.toSorted((a, b) => Number(b.surface === focused) - Number(a.surface === focused));
  const targets = (await Promise.all(ordered.map((tile) => targetsIn(app, tile)))).flat();
  if (targets.length > 0) app.open(new PathHints(manager, worktree, screens, targets));
  else await manager.findFile(worktree, false);
}
