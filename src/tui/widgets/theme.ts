// Colours by what they mean. They are the terminal's own where possible, so that canopy suits its theme.
import type { PaneColour } from '../../protocol/pane-info.ts';
import type { Tone as BadgeTone } from '../../protocol/view.ts';
import { isLight } from '../../terminal/screen.ts';
import { BOLD, COLOUR_16, COLOUR_256, DIM, INVERSE, PLAIN, type Style } from '../../terminal/style.ts';
import type { Abilities } from '../core/terminal/abilities.ts';

export type Tone = BadgeTone | PaneColour | 'accent' | 'busy' | 'broadcast';

/** Each tone's colour on a dark background, on a light one, and on a light one with only 16 colours. */
const PALETTE: Partial<Record<Tone, [number, number, number]>> = {
  good: [2, 28, 2],
  warning: [3, 130, 1],
  bad: [9, 160, 1],
  busy: [6, 25, 4],
  accent: [12, 26, 4],
  broadcast: [13, 127, 5],
  red: [9, 160, 1],
  green: [2, 28, 2],
  yellow: [3, 130, 3],
  blue: [12, 26, 4],
  magenta: [13, 127, 5],
  cyan: [6, 30, 6],
};

export const theme = { light: false, manyColours: true, plain: false };

/** Fits the theme to the terminal, and returns whether it changed. */
export function adoptTheme({ colours, depth, plainChrome }: Abilities): boolean {
  const before = JSON.stringify(theme);
  theme.light = colours.bg === undefined ? /;(7|15)$/.test(process.env.COLORFGBG ?? '') : isLight(colours.bg);
  theme.manyColours = !plainChrome && (depth === 'true' || depth === '256');
  theme.plain = plainChrome;
  return JSON.stringify(theme) !== before;
}

const indexOf = (tone: Tone) =>
  theme.plain ? undefined : PALETTE[tone]?.[theme.light ? (theme.manyColours ? 1 : 2) : 0];

export function inkColour(tone: Tone): string | undefined {
  const index = indexOf(tone);
  return index === undefined ? undefined : `ansi256(${index})`;
}

export function styleOf(tone: Tone, { bold = false, inverse = false } = {}): Style {
  const index = indexOf(tone);
  const colour = index === undefined ? 0 : (index < 16 ? COLOUR_16 : COLOUR_256) | index;
  return { ...PLAIN, fg: colour | (bold ? BOLD : 0) | (inverse ? INVERSE : 0), bg: tone === 'muted' ? DIM : 0 };
}
