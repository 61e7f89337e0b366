// Review's own colours: tints of the terminal's background, where it has the colours for that.
import { BOLD, COLOUR_256, COLOUR_RGB, DIM, ITALIC, PLAIN, type Style, UNDERLINE } from '../../../../terminal/style.ts';
import type { Abilities } from '../../../core/terminal/abilities.ts';
import { styleOf, theme } from '../../../widgets/theme.ts';

/** Each tint is a colour and its strength, then the nearest of the 256 colours on a dark and on a light background. */
const TINTS = {
  added: [0x2ea043, 0.16, 22, 194],
  addedWord: [0x2ea043, 0.42, 28, 157],
  removed: [0xf85149, 0.15, 52, 224],
  removedWord: [0xf85149, 0.4, 88, 217],
  cursor: [0x8b949e, 0.24, 238, 253],
  addedCursor: [0x5ca86c, 0.34, 238, 253],
  removedCursor: [0xd9736d, 0.33, 238, 253],
  selected: [0x388bfd, 0.3, 24, 153],
  bar: [0x8b949e, 0.16, 236, 254],
  gap: [0x388bfd, 0.1, 234, 195],
  absent: [0x8b949e, 0.06, 233, 255],
} as const;

export type Tint = keyof typeof TINTS;

/** The highlighter's kinds of token, with a colour on dark and on light. */
const SYNTAX: [RegExp, number, number][] = [
  [/^(comment|quote)/, 0x8b949e, 0x6a737d],
  [/^(keyword|doctag|selector-tag|template-tag|variable,language)/, 0xff8f87, 0xc21f30],
  [/^(string|regexp|link|code|char)/, 0xa5d6ff, 0x0a3069],
  [/^(title,class|type|built_in|symbol|bullet)/, 0xffb56b, 0x953800],
  [/^(title|section)/, 0xd2a8ff, 0x7a3fd6],
  [/^(name|selector)/, 0x7ee787, 0x116329],
  [/^(number|literal|attr|meta|variable|template-variable)/, 0x79c0ff, 0x0550ae],
];

export class Palette {
  private readonly tokenColours = new Map<string, number>();

  constructor(private readonly abilities: Abilities) {}

  /** Without tints, meaning is carried by the colour of the text, by bold and by underlining. */
  get hasTints(): boolean {
    return theme.manyColours;
  }

  tint(name: Tint | undefined): number {
    if (!name || !this.hasTints) return 0;
    const [colour, strength, onDark, onLight] = TINTS[name];
    if (this.abilities.depth !== 'true') return COLOUR_256 | (theme.light ? onLight : onDark);
    const ground = this.abilities.colours.bg ?? (theme.light ? 0xffffff : 0x161616);
    const channel = (shift: number) =>
      Math.round(((colour >> shift) & 0xff) * strength + ((ground >> shift) & 0xff) * (1 - strength)) << shift;
    return COLOUR_RGB | channel(16) | channel(8) | channel(0);
  }

  on(tint: Tint | undefined, style: Style = PLAIN): Style {
    return { ...style, bg: (style.bg & (DIM | ITALIC)) | this.tint(tint) };
  }

  tokenColour(kind: string): number {
    let word = this.tokenColours.get(kind);
    if (word === undefined) {
      const colour = SYNTAX.find(([pattern]) => pattern.test(kind))?.[theme.light ? 2 : 1];
      word = colour === undefined ? 0 : COLOUR_RGB | colour;
      this.tokenColours.set(kind, word);
    }
    return word;
  }
}

export const EMPHASIS = BOLD | UNDERLINE;
export const matchStyle = (): Style => styleOf('warning', { inverse: true, bold: true });
