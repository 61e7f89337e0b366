import type { ClientSettings } from '../../../protocol/requests/client.ts';
import { type Colours, parseColour } from '../../../terminal/screen.ts';
import type { ColourDepth } from '../../../terminal/sgr.ts';

export const ASK_COLOURS = '\x1b]10;?\x1b\\\x1b]11;?\x1b\\';
/** ssh does not pass COLORTERM on, so the terminal is asked for its name and keyboard flags, and to read a true colour back. */
const ASK_TRUE_COLOUR = '\x1b[>q\x1b[?u\x1b[38;2;1;2;3m\x1bP$qm\x1b\\\x1b[0m';
/** Only terminals that have true colour answer in any of these ways. */
const PROVES_TRUE_COLOUR = /^\x1b(P>\||\[\?\d+u|P1\$r.*2[:;]+1[:;]2[:;]3)/;
const THEME_CHANGED = /^\x1b\[\?997;/;

function depthFrom({ TERM = '', COLORTERM = '' }: NodeJS.ProcessEnv): ColourDepth {
  if (/^(truecolor|24bit)$/i.test(COLORTERM) || /direct|kitty|ghostty|alacritty|wezterm|foot|contour/.test(TERM))
    return 'true';
  if (/^vt\d|mono/.test(TERM)) return 'none';
  return TERM.includes('256') ? '256' : '16';
}

/** What the user's terminal can show: from the environment at first, and then from its own answers. */
export class Abilities {
  depth: ColourDepth;
  readonly utf8: boolean;
  /** NO_COLOR concerns canopy's own colours. Programs in panes get the variable and choose for themselves. */
  readonly plainChrome: boolean;
  colours: Colours = {};
  private readonly mayHaveMore: boolean;

  constructor(env: NodeJS.ProcessEnv, setting: ClientSettings['colours']) {
    this.depth = setting === 'auto' ? depthFrom(env) : setting;
    this.mayHaveMore = setting === 'auto' && this.depth === '256';
    this.utf8 = /utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || '');
    this.plainChrome = Boolean(env.NO_COLOR) || this.depth === 'none';
  }

  get questions(): string {
    return ASK_COLOURS + (this.mayHaveMore ? ASK_TRUE_COLOUR : '');
  }

  /** Takes in a reply, and says what follows from it. */
  learn(reply: string): 'redraw' | 'ask again' | undefined {
    const [, which, name = ''] = /^\x1b\](1[01]);(.*)/s.exec(reply) ?? [];
    const rgb = parseColour(name);
    if (rgb !== undefined) {
      this.colours = { ...this.colours, [which === '10' ? 'fg' : 'bg']: rgb };
      return 'redraw';
    }
    if (this.mayHaveMore && this.depth !== 'true' && PROVES_TRUE_COLOUR.test(reply)) {
      this.depth = 'true';
      return 'redraw';
    }
    return THEME_CHANGED.test(reply) ? 'ask again' : undefined;
  }
}
