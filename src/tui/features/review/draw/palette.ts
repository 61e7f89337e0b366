// Review's own colours: tints of the terminal's background, where it has the colours for that.
import { paletteColour } from '../../../../terminal/screen.ts';
import {
  BOLD,
  COLOUR_256,
  COLOUR_MODE,
  COLOUR_RGB,
  DIM,
  ITALIC,
  PLAIN,
  type Style,
  UNDERLINE,
} from '../../../../terminal/style.ts';
import type { Role } from '../../../../terminal/themes.ts';
import type { Abilities } from '../../../core/terminal/abilities.ts';
import { isUsersColour, styleOf, theme } from '../../../widgets/theme.ts';

/**
 * Each tint is a role and its strength. Mixed with the background, most would round to grey among 256 colours, so the
 * two numbers that follow are for that case, on a dark and on a light background.
 */
const TINTS = {
  added: ['added', 0.16, 22, 194],
  addedWord: ['added', 0.42, 28, 157],
  removed: ['removed', 0.15, 52, 224],
  removedWord: ['removed', 0.4, 88, 217],
  cursor: ['shade', 0.24, 238, 253],
  addedCursor: ['added', 0.34, 238, 253],
  removedCursor: ['removed', 0.33, 238, 253],
  selected: ['selection', 0.3, 24, 153],
  theirs: ['selection', 0.18, 17, 189],
  bar: ['shade', 0.16, 236, 254],
  gap: ['selection', 0.1, 234, 195],
  absent: ['shade', 0.06, 233, 255],
} as const;

export type Tint = keyof typeof TINTS;

/** The highlighter's kinds of token. */
const SYNTAX: [RegExp, Role][] = [
  [/^(comment|quote)/, 'comment'],
  [/^(keyword|doctag|selector-tag|template-tag|variable,language)/, 'keyword'],
  [/^(string|regexp|link|code|char)/, 'string'],
  [/^(title,class|type|built_in|symbol|bullet)/, 'type'],
  [/^(title|section)/, 'function'],
  [/^(name|selector)/, 'tag'],
  [/^(number|literal|attr|meta|variable|template-variable)/, 'constant'],
];

const rgbOf = (colour: number) =>
  (colour & COLOUR_MODE) === COLOUR_RGB ? colour & 0xffffff : paletteColour(colour & 0xff);

function mix(colour: number, ground: number, strength: number): number {
  const channel = (shift: number) =>
    Math.round(((colour >> shift) & 0xff) * strength + ((ground >> shift) & 0xff) * (1 - strength)) << shift;
  return channel(16) | channel(8) | channel(0);
}

export class Palette {
  private readonly tokenRoles = new Map<string, Role | undefined>();

  constructor(private readonly abilities: Abilities) {}

  /** Without tints, meaning is carried by the colour of the text, by bold and by underlining. */
  get hasTints(): boolean {
    return theme.manyColours;
  }

  tint(name: Tint | undefined): number {
    if (!name || !this.hasTints) return 0;
    const [role, strength, onDark, onLight] = TINTS[name];
    const colour = theme.colours[role];
    if (!colour) return 0;
    const exact = this.abilities.depth === 'true';
    if (!exact && !isUsersColour(role)) return COLOUR_256 | (theme.light ? onLight : onDark);
    const ground = this.abilities.colours.bg ?? (theme.light ? 0xffffff : 0x161616);
    // A little grey sets the cursor's line apart from the changed words in it.
    const hue = name.endsWith('Cursor') ? mix(rgbOf(colour), 0xa0a0a0, 0.65) : rgbOf(colour);
    return COLOUR_RGB | mix(hue, ground, exact ? strength : strength + 0.2);
  }

  on(tint: Tint | undefined, style: Style = PLAIN): Style {
    return { ...style, bg: (style.bg & (DIM | ITALIC)) | this.tint(tint) };
  }

  tokenColour(kind: string): number {
    if (!this.tokenRoles.has(kind)) this.tokenRoles.set(kind, SYNTAX.find(([pattern]) => pattern.test(kind))?.[1]);
    const role = this.tokenRoles.get(kind);
    return (role && theme.colours[role]) ?? 0;
  }
}

export const EMPHASIS = BOLD | UNDERLINE;
export const matchStyle = (): Style => styleOf('warning', { inverse: true, bold: true });
