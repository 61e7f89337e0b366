// The theme in force. Screens name a tone, and never a colour.
import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import type { PaneColour } from '../../protocol/pane-info.ts';
import type { Tone as BadgeTone } from '../../protocol/view.ts';
import { codeOf } from '../../store/errors.ts';
import { paths } from '../../store/paths.ts';
import { configText } from '../../store/settings-text.ts';
import { isLight } from '../../terminal/screen.ts';
import { BOLD, COLOUR_MODE, COLOUR_RGB, DIM, INVERSE, PLAIN, type Style } from '../../terminal/style.ts';
import { colourFrom, type Role, type RoleColours, THEME_NAMES, themeColours } from '../../terminal/themes.ts';
import type { Abilities } from '../core/terminal/abilities.ts';

export type Tone = BadgeTone | PaneColour | 'accent' | 'busy' | 'broadcast' | 'border' | 'focus';

export const theme = { light: false, manyColours: true, colours: {} as RoleColours };

let chosen = { name: 'default', own: {} as RoleColours };

/**
 * Reads the theme from the config of the client's own machine, since it belongs to the terminal. What is wrong is left
 * out in silence: the host checks the file and reports its faults, and loading the schema here would slow attaching.
 */
export function readTheme(): void {
  try {
    const { theme: name, theme_colours: own } = parse(configText(readFileSync(paths.config)));
    const entries = Object.entries(own ?? {}).map(([role, setting]) => [role, colourFrom(setting)]);
    chosen = {
      name: THEME_NAMES.find((known) => known === String(name).trim().toLowerCase()) ?? 'default',
      own: Object.fromEntries(entries.filter(([, colour]) => colour !== undefined)),
    };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') chosen = { name: 'default', own: {} };
  }
}

/** Fits the theme to the terminal, and returns whether it changed. */
export function adoptTheme({ colours, depth, plainChrome }: Abilities): boolean {
  const before = JSON.stringify(theme);
  const onLight = colours.bg === undefined ? /;(7|15)$/.test(process.env.COLORFGBG ?? '') : isLight(colours.bg);
  theme.light = chosen.name.endsWith('light') || (onLight && !chosen.name.endsWith('dark'));
  theme.manyColours = !plainChrome && (depth === 'true' || depth === '256');
  theme.colours = plainChrome ? {} : { ...themeColours(chosen.name, theme.light, theme.manyColours), ...chosen.own };
  return JSON.stringify(theme) !== before;
}

export const isUsersColour = (role: Role): boolean => role in chosen.own;

function colourOf(tone: Tone): number {
  const { colours } = theme;
  if (tone === 'border') return colours.border ?? colourOf('muted');
  if (tone === 'focus') return colours.focus ?? colourOf('accent');
  return colours[tone === 'plain' ? 'text' : tone] ?? 0;
}

/** A quiet tone that has no colour of its own is the terminal's default, dimmed. */
export const isDimmed = (tone: Tone): boolean => (tone === 'muted' || tone === 'border') && !colourOf(tone);

export function inkColour(tone: Tone): string | undefined {
  const colour = colourOf(tone);
  if ((colour & COLOUR_MODE) === COLOUR_RGB) return `#${(colour & 0xffffff).toString(16).padStart(6, '0')}`;
  return colour ? `ansi256(${colour & 0xff})` : undefined;
}

export function styleOf(tone: Tone, { bold = false, inverse = false } = {}): Style {
  return { ...PLAIN, fg: colourOf(tone) | (bold ? BOLD : 0) | (inverse ? INVERSE : 0), bg: isDimmed(tone) ? DIM : 0 };
}
