/**
 * - `title`: the window title.
 * - `status`: the last few lines above the input box.
 * - `footer`: the lines below the input box.
 * - `bottom`: the last lines of a screen that shows no input box.
 */
export const REGIONS = ['title', 'status', 'footer', 'bottom'] as const;
export type Region = (typeof REGIONS)[number];

export const RULE_STATES = ['starting', 'working', 'waiting'] as const;

export interface Rule {
  state: (typeof RULE_STATES)[number];
  region: Region;
  pattern: RegExp;
}

/** What the detector knows about one agent's screens, on top of what it knows about any. */
export interface ScreenRules {
  rules: readonly Rule[];
  /** What precedes the text in its input prompt, if that is no usual marker. */
  prompt?: RegExp | undefined;
  /** What its empty input box says, for themes that do not grey it out. */
  placeholder?: RegExp | undefined;
  /** The first line of a dialog that has no frame. */
  dialogStart?: RegExp | undefined;
}

export interface Agent extends ScreenRules {
  name: string;
  title: string;
  command: string[];
  /** The bytes that insert a line break in its input box. */
  newline: string;
  /** How long after a paste it takes Enter as Enter. */
  enterDelayMs: number;
  /** It draws its input box before it reads the keyboard, and shows that it does by asking for bracketed pastes. */
  pasteModeMeansReady?: true;
  /** The names its program goes by, without folder or extension. */
  processNames: string[];
}
