// Ink lays each piece of chrome out as a string, which becomes packed rows like a pane's. A piece is a pure function of
// its props, so it is laid out once for each set of them, and an unchanged piece costs a lookup.
import chalk from 'chalk';
import { type DOMElement, renderToString } from 'ink';
import { LRUCache } from 'lru-cache';
import { createElement, type FunctionComponent } from 'react';
import { type PackedRow, RowPacker } from '../../../terminal/packed-row.ts';
import * as S from '../../../terminal/style.ts';
import { forEachGlyph } from './text.ts';

// The writer knows what the terminal can show, and lowers the colours itself.
chalk.level = 3;

export interface Panel {
  rows: PackedRow[];
  /** Where each box with the ref `noteBox` lies in its parent, in order. */
  boxes: { x: number; cols: number }[];
}

const panels = new LRUCache<string, Panel>({ max: 1000 });
let boxes: Panel['boxes'] = [];
const componentIds = new Map<unknown, number>();
const packer = new RowPacker();

/** Applies one of the sequences that chalk writes for a `Label` or a border. */
function restyle({ fg, bg }: S.Style, [code, form, index = 0, green = 0, blue = 0]: number[]): Partial<S.Style> {
  if (code === 1) return { fg: fg | S.BOLD };
  if (code === 2) return { bg: bg | S.DIM };
  if (code === 22) return { fg: fg & ~S.BOLD, bg: bg & ~S.DIM };
  if (code === 7) return { fg: fg | S.INVERSE };
  if (code === 27) return { fg: fg & ~S.INVERSE };
  if (code === 38 && form === 2) return { fg: (fg & ~S.COLOUR) | S.COLOUR_RGB | (index << 16) | (green << 8) | blue };
  if (code === 38) return { fg: (fg & ~S.COLOUR) | (index < 16 ? S.COLOUR_16 : S.COLOUR_256) | index };
  return code === 39 ? { fg: fg & ~S.COLOUR } : S.PLAIN;
}

function packAnsi(line: string): PackedRow {
  const style = { ...S.PLAIN };
  packer.begin(false);
  line.split(/\x1b\[([\d;]*)m/).forEach((part, index) => {
    if (index % 2 === 1) {
      Object.assign(style, restyle(style, part.split(';').map(Number)));
    } else if (part) {
      packer.style(style.fg, style.bg, 0, '');
      forEachGlyph(part, (glyph, width) => packer.cell(glyph, width));
    }
  });
  // The row is not taken from Node's buffer pool, since each cached row would keep 8 KB of that alive.
  return Buffer.alloc(packer.peek().length, packer.peek());
}

/** `props` must be plain data, as they are the cache's key. */
export function layOut<Props extends object>(component: FunctionComponent<Props>, props: Props, cols: number): Panel {
  if (!componentIds.has(component)) componentIds.set(component, componentIds.size);
  const key = `${componentIds.get(component)} ${cols} ${JSON.stringify(props)}`;
  let panel = panels.get(key);
  if (!panel) {
    boxes = [];
    const text = renderToString(createElement(component, props), { columns: Math.max(1, cols) });
    panel = { rows: text.split('\n').map(packAnsi), boxes };
    panels.set(key, panel);
  }
  return panel;
}

/** Ink's reconciler and Yoga are otherwise loaded by the first layout. */
export const loadInk = (): void => void renderToString(null);

export function noteBox(node: DOMElement | null): void {
  if (node?.yogaNode) boxes.push({ x: node.yogaNode.getComputedLeft(), cols: node.yogaNode.getComputedWidth() });
}

export const forgetPanels = (): void => panels.clear();
