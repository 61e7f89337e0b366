/**
 * What an argument, or the value of an option, stands for. The kind decides how it is parsed and what a shell offers
 * for it. A plural is a list with commas, and an array lists the only words that are allowed.
 */
export type Kind =
  | 'text'
  | 'texts'
  | 'pane'
  | 'panes'
  | 'worktree'
  | 'worktrees'
  | 'tab'
  | 'destination'
  | 'keys'
  | 'amount'
  | 'removedWorktree'
  | 'checkpoint'
  | 'agent'
  | 'agents'
  | 'account'
  | 'file'
  | 'files'
  | 'states'
  | 'alertStates'
  | 'variables'
  | 'ids'
  | 'count'
  | 'reference'
  | 'seconds'
  | 'time'
  | readonly string[];

export interface Argument {
  name: string;
  kind: Kind;
  optional?: true;
  /** It takes all the remaining words. Its kind's parser gathers them. */
  repeats?: true;
  /** What a word that is none of its choices stands for, where the nearest choice would be a bad guess. */
  meant?: (word: string) => string | undefined;
}

export interface Option {
  /** As `--help` shows them, such as `-m, --message <text>`. */
  flags: string;
  help: string;
  /** An option with no kind takes no value. */
  kind?: Kind;
  required?: true;
  /** The value that it has when it is given without one. Its flags then end in `[value]`. */
  preset?: string;
  /** The names of the options that it cannot be combined with. */
  conflicts?: readonly string[];
}

/**
 * One thing that a user can do. With `examples` it is a command of the CLI, and needs a handler in `cli/handlers`.
 * With `keys` it is an action of the interface, and some feature must pass a handler to `app.handle`. It may be both.
 */
export interface Command {
  name: string;
  /** One short line, for `canopy --help`, the help screen and the palette. */
  help: string;
  /**
   * What it acts on. The CLI takes a pane, a worktree or a tile as its first argument, and a key takes the one that is
   * focused or chosen in the sidebar. A `tile` may hold a review instead of a pane. An action on the `focus` works only
   * where the focus is, so the sidebar moves the focus to the chosen pane first.
   */
  target?: 'pane' | 'worktree' | 'tile' | 'focus';

  /** Replaces `help` in the command's own `--help` and in the reference. */
  description?: string;
  /** The arguments that follow the target. */
  args?: readonly Argument[];
  options?: readonly Option[];
  examples?: readonly string[];
  /** `canopy --help` gives it a line of its own. Other commands are only named there. */
  common?: true;
  /** It takes another program's command line after `--`. */
  takesCommandLine?: true;
  /**
   * Its target may be `all` or a list, and the handler then runs for each: in turn, or `together`. With `agents`, they
   * run in turn, and `all` includes the agents that have exited. With `shipping`, they run in turn, and `all` leaves out
   * strangers' code and takes a worktree before the one that it is stacked on.
   */
  several?: 'inTurn' | 'together' | 'agents' | 'shipping';
  /** It opens a pane, which gets the focus when a key or the prompt runs the command. */
  startsPane?: true;
  /** It has nothing to report, and so no `--json`. */
  noJson?: true;

  /** The default keys, pressed after the prefix. With an empty list it is in the palette only. */
  keys?: readonly string[];
  /** Its name in the palette and under `[keys]`, if that differs from `name`. */
  action?: string;
  /** A word or two for the menu that follows the prefix. Actions with the same text share a line there. */
  menu?: string;
  /** What tmux calls it, so that the palette finds it by that name too. */
  tmux?: string;
  /** Its key can be pressed again without the prefix. */
  repeats?: true;
  /** It leaves dialogs and full-screen views open. */
  keepsOverlays?: true;
}
