import type { OpenDialog } from './dialog.ts';

export const PANE_STATES = ['starting', 'working', 'waiting', 'idle', 'asleep', 'exited'] as const;
export type PaneState = (typeof PANE_STATES)[number];

export const PANE_COLOURS = ['red', 'green', 'yellow', 'blue', 'magenta', 'cyan'] as const;
export type PaneColour = (typeof PANE_COLOURS)[number];

/** What the dialog and `--account` call the real home. */
export const NO_ACCOUNT = 'default';

export const MAX_TASK_LENGTH = 2000;

/** What an agent's own files say of its conversation. Each field is null when they do not say. */
export interface Usage {
  model: string | null;
  /** The context in use: the input of the latest request, cached or not. */
  tokens: number | null;
  contextPercent: number | null;
}

export const UNKNOWN_USAGE: Usage = { model: null, tokens: null, contextPercent: null };

/** A pane as `--json` prints it. Fields are only ever added. */
export interface PaneInfo {
  id: string;
  name: string;
  agent: string | null;
  /** Its name among the `[[panes]]` of .canopy.toml. */
  service: string | null;
  state: PaneState;
  unseen: boolean;
  exitCode: number | null;
  pid: number | null;
  cwd: string;
  worktree: string | null;
  branch: string | null;
  base: string | null;
  account: string | null;
  sandbox: boolean;
  /** The names of the credentials that its program did not inherit. */
  withheld: string[];
  cpu: number;
  memory: number;
  ports: number[];
  project: string;
  /** The name that `machine add` gave its machine, or null for this one. */
  machine: string | null;
  question: string | null;
  dialog: OpenDialog | null;
  /** Its first prompt, or what the user set. It may have several lines. */
  task: string | null;
  usage: Usage;
  cols: number;
  rows: number;
}

/** An idle pane reads as done until somebody has looked at it. */
export type ShownState = PaneState | 'done';

export const shownState = ({ state, unseen }: { state: PaneState; unseen: boolean }): ShownState =>
  state === 'idle' && unseen ? 'done' : state;

/** A server from `[[panes]]` is `idle` to a script for as long as it lives. People read `running`. */
export const isServing = ({ state, service }: { state: PaneState; service: string | null }): boolean =>
  state === 'idle' && service !== null;
