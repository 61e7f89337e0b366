// Every colour that canopy draws with, by its role, and the themes that fill the roles.
import { COLOUR_16, COLOUR_256, COLOUR_RGB } from './style.ts';

/** Each role, with the help that the docs are generated from. */
export const ROLES = {
  text: 'Ordinary text outside panes.',
  muted: 'Details and hints.',
  accent: "Keys, dialogs, the project's name and the selected row.",
  good: 'An agent that is done, and a check that passed.',
  warning: 'An agent that waits for you, and the matches of a search.',
  bad: 'Errors and failures.',
  busy: 'An agent at work, and modes such as `COPY`.',
  broadcast: 'Panes that get broadcast keys.',
  border: 'The frame of a pane without the focus. By default `muted`.',
  focus: 'The frame of the focused pane. By default `accent`.',
  status: "The status line's background.",
  red: 'A pane that you coloured red.',
  green: 'A pane that you coloured green.',
  yellow: 'A pane that you coloured yellow.',
  blue: 'A pane that you coloured blue.',
  magenta: 'A pane that you coloured magenta.',
  cyan: 'A pane that you coloured cyan.',
  added: 'The tint of added lines.',
  removed: 'The tint of removed lines.',
  selection: 'The tint of selected lines in review, and of the gaps between hunks.',
  shade: "The tint of review's cursor and bars.",
  comment: 'Comments in code.',
  keyword: 'Keywords in code.',
  string: 'Strings in code.',
  type: 'Types and classes in code.',
  function: 'Functions and headings in code.',
  tag: 'Tags and selectors in code.',
  constant: 'Numbers, literals and attributes in code.',
} as const;

export type Role = keyof typeof ROLES;

/** Colours as a `Style` holds them. A role that is missing, or 0, has the terminal's default colour. */
export type RoleColours = Partial<Record<Role, number>>;

const indexed = (index: number) => (index < 16 ? COLOUR_16 : COLOUR_256) | index;

const each = (colours: RoleColours, convert: (value: number) => number): RoleColours =>
  Object.fromEntries(Object.entries(colours).map(([role, value]) => [role, convert(value)]));

const exact = (colours: RoleColours) => each(colours, (rgb) => COLOUR_RGB | rgb);

const TINTS = { added: 0x2ea043, removed: 0xf85149, selection: 0x388bfd, shade: 0x8b949e };

// biome-ignore format: a table reads best with one row to a line
const DEFAULT = {
  dark: {
    ...each({ good: 2, warning: 3, bad: 9, busy: 6, accent: 12, broadcast: 13, red: 9, green: 2, yellow: 3, blue: 12, magenta: 13, cyan: 6 }, indexed),
    ...exact({ ...TINTS, comment: 0x8b949e, keyword: 0xff8f87, string: 0xa5d6ff, type: 0xffb56b, function: 0xd2a8ff, tag: 0x7ee787, constant: 0x79c0ff }),
  },
  light: {
    ...each({ good: 28, warning: 130, bad: 160, busy: 25, accent: 26, broadcast: 127, red: 160, green: 28, yellow: 130, blue: 26, magenta: 127, cyan: 30 }, indexed),
    ...exact({ ...TINTS, comment: 0x6a737d, keyword: 0xc21f30, string: 0x0a3069, type: 0x953800, function: 0x7a3fd6, tag: 0x116329, constant: 0x0550ae }),
  },
};

/** Yellow and the bright colours cannot be read on a light background. */
// biome-ignore format: a table reads best with one row to a line
const LIGHT_IN_16 = each({ good: 2, warning: 1, bad: 1, busy: 4, accent: 4, broadcast: 5, red: 1, green: 2, yellow: 3, blue: 4, magenta: 5, cyan: 6 }, indexed);

type Hues = Record<
  'red' | 'orange' | 'yellow' | 'green' | 'cyan' | 'blue' | 'magenta' | 'grey' | 'line' | 'bar',
  number
>;

/** Fills the roles from the hues of a published colour scheme. */
// biome-ignore format: a table reads best with one row to a line
const scheme = ({ red, orange, yellow, green, cyan, blue, magenta, grey, line, bar }: Hues): RoleColours => exact({
  red, green, yellow, blue, magenta, cyan,
  muted: grey, accent: blue, good: green, warning: yellow, bad: red, busy: cyan, broadcast: magenta,
  border: line, focus: blue, status: bar,
  added: green, removed: red, selection: blue, shade: grey,
  comment: grey, keyword: magenta, string: green, type: yellow, function: blue, tag: cyan, constant: orange,
});

// biome-ignore format: a table reads best with one row to a line
const SOLARIZED = { red: 0xdc322f, orange: 0xcb4b16, yellow: 0xb58900, green: 0x859900, cyan: 0x2aa198, blue: 0x268bd2, magenta: 0xd33682 };

// biome-ignore format: a table reads best with one row to a line
const FAMILIES = {
  default: DEFAULT,
  catppuccin: {
    dark: scheme({ red: 0xf38ba8, orange: 0xfab387, yellow: 0xf9e2af, green: 0xa6e3a1, cyan: 0x94e2d5, blue: 0x89b4fa, magenta: 0xcba6f7, grey: 0x9399b2, line: 0x585b70, bar: 0x313244 }),
    light: scheme({ red: 0xd20f39, orange: 0xfe640b, yellow: 0xdf8e1d, green: 0x40a02b, cyan: 0x179299, blue: 0x1e66f5, magenta: 0x8839ef, grey: 0x6c6f85, line: 0xacb0be, bar: 0xdce0e8 }),
  },
  gruvbox: {
    dark: scheme({ red: 0xfb4934, orange: 0xfe8019, yellow: 0xfabd2f, green: 0xb8bb26, cyan: 0x8ec07c, blue: 0x83a598, magenta: 0xd3869b, grey: 0xa89984, line: 0x665c54, bar: 0x3c3836 }),
    light: scheme({ red: 0x9d0006, orange: 0xaf3a03, yellow: 0xb57614, green: 0x79740e, cyan: 0x427b58, blue: 0x076678, magenta: 0x8f3f71, grey: 0x7c6f64, line: 0xbdae93, bar: 0xebdbb2 }),
  },
  solarized: {
    dark: scheme({ ...SOLARIZED, grey: 0x839496, line: 0x586e75, bar: 0x073642 }),
    light: scheme({ ...SOLARIZED, grey: 0x657b83, line: 0x93a1a1, bar: 0xeee8d5 }),
  },
  tokyonight: {
    dark: scheme({ red: 0xf7768e, orange: 0xff9e64, yellow: 0xe0af68, green: 0x9ece6a, cyan: 0x7dcfff, blue: 0x7aa2f7, magenta: 0xbb9af7, grey: 0x737aa2, line: 0x3b4261, bar: 0x292e42 }),
    light: scheme({ red: 0xf52a65, orange: 0xb15c00, yellow: 0x8c6c3e, green: 0x587539, cyan: 0x007197, blue: 0x2e7de9, magenta: 0x9854f1, grey: 0x68709a, line: 0xa8aecb, bar: 0xd0d5e3 }),
  },
};

/** A family's bare name follows the terminal's background, and one that ends in `dark` or `light` does not. */
export const THEME_NAMES = Object.keys(FAMILIES).flatMap((family) =>
  family === 'default' ? [family, 'dark', 'light'] : [family, `${family}-dark`, `${family}-light`],
);

/** With only 16 colours every theme is the terminal's own, since its hues could not be told apart. */
export function themeColours(name: string, light: boolean, manyColours: boolean): RoleColours {
  if (!manyColours) return light ? LIGHT_IN_16 : DEFAULT.dark;
  const family = Object.entries(FAMILIES).find(([family]) => name.startsWith(family))?.[1] ?? DEFAULT;
  return family[light ? 'light' : 'dark'];
}

const NAMED = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];

/** Reads a colour as tmux spells it: `#rrggbb`, `red`, `brightred`, `colour208` or `default`; or `#rgb`, or `208`. */
export function colourFrom(setting: unknown): number | undefined {
  if (typeof setting !== 'string' && typeof setting !== 'number') return undefined;
  const word = `${setting}`.trim().toLowerCase();
  if (word === 'default') return 0;
  const digits = /^#([\da-f]{3}|[\da-f]{6})$/.exec(word)?.[1];
  if (digits) return COLOUR_RGB | Number.parseInt(digits.length === 3 ? digits.replace(/./g, '$&$&') : digits, 16);
  const index = Number(/^(?:colou?r)?(\d{1,3})$/.exec(word)?.[1]);
  if (index < 256) return indexed(index);
  const hue = NAMED.indexOf(word.replace(/^bright[-_ ]?/, ''));
  return hue < 0 ? undefined : indexed(hue + (word.startsWith('bright') ? 8 : 0));
}
