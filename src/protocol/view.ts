// What the host tells an attached client.

import type { Alone } from '../layout/client-layout.ts';
import type { Rect } from '../layout/rect.ts';
import type { Tile } from '../layout/tree.ts';
import type { Screen, Selections } from '../terminal/screen.ts';
import type { AlertEvents } from './alerts.ts';
import type { OpenDialog } from './dialog.ts';
import type { Standing } from './git-facts.ts';
import type { PaneColour, PaneState, Usage } from './pane-info.ts';
import type { PullRequestView } from './pull-requests.ts';
import type { PopupEvents } from './requests/popup.ts';

export type Tone = 'plain' | 'muted' | 'good' | 'warning' | 'bad';

/** A few characters that the sidebar shows under a pane or worktree. The text must do without its colour. */
export interface Badge {
  text: string;
  tone: Tone;
}

export interface PaneView {
  id: string;
  name: string;
  agent: string | null;
  /** Whether it runs an agent, which may be a command that canopy has no name for. */
  actsAsAgent: boolean;
  service: string | null;
  /** The agent, or else the name of the shell or command. */
  program: string;
  state: PaneState;
  unseen: boolean;
  /** When it entered that state, in milliseconds since 1970. */
  since: number;
  exitCode: number | null;
  question: string | null;
  dialog: OpenDialog | null;
  /** Its first prompt, or what the user set, as one line. */
  task: string | null;
  usage: Usage;
  /** The worktree's name. */
  worktree: string | null;
  colour: PaneColour | null;
  marked: boolean;
  account: string | null;
  sandbox: boolean;
  badges: Badge[];
}

export interface WorktreeView extends Standing {
  name: string;
  path: string;
  branch: string | null;
  base: string;
  /** The first line of its task, which it keeps when it is parked. */
  task: string | null;
  /** Worktrees that were started together, as attempts at one task, share this id. */
  attemptGroup: string | null;
  /** The tree id of its files when last looked at. It changes whenever they do. */
  tree: string | null;
  added: number;
  removed: number;
  pr: PullRequestView | null;
  badges: Badge[];
}

export interface ProjectView {
  root: string;
  name: string;
  isRepository: boolean;
  panes: number;
  waiting: number;
  done: number;
}

/** What is told of a pane that is not on screen. None of it changes while the pane only works. */
export type PaneSummary = Omit<PaneView, 'usage' | 'badges' | 'colour' | 'marked' | 'account' | 'sandbox'>;

/** All that a client needs to list a project, search it, and find who needs the user there. */
export interface ProjectSummary extends ProjectView {
  members: PaneSummary[];
  /** The failed checks and requests for changes that the user has not looked at. */
  news: { worktree: string; text: string }[];
}

export interface TabView {
  /** What the user calls it. Requests name a tab by its place, from 0. */
  number: number;
  name: string;
  active: boolean;
  /** The names of its panes that wait for the user, the longest waiting first. */
  waiting: string[];
}

export interface View {
  project: ProjectView;
  otherProjects: ProjectSummary[];
  /** What the host's machine calls itself. */
  machine: string;
  /** The grid. */
  area: Rect;
  /** Null while it is hidden, or the window has no room for it. */
  sidebar: Rect | null;
  tabs: TabView[];
  tiles: Tile[];
  focused: string | null;
  alone: Alone | null;
  /** The active tab's surfaces, shown or not. */
  surfaces: string[];
  panes: PaneView[];
  worktrees: WorktreeView[];
  /** Pane ids. */
  broadcast: { targets: string[]; heldOut: string[] } | null;
}

export interface ScreenUpdate extends Omit<Screen, 'rows'> {
  pane: string;
  height: number;
  /** The rows that follow in the message's bytes. */
  changed: number[];
}

export interface Notice {
  text: string;
  tone: Tone;
}

export interface HostEvents extends AlertEvents, PopupEvents {
  /** The client answers each that says `confirm` with `client.painted`, and gets no more while it is behind. */
  paint: { view?: View; screens: ScreenUpdate[]; confirm: boolean };
  /**
   * What has changed, for a client that follows the host. `projects` is the whole list, with each pane as its id, and is
   * left out while it stays the same. `panes` are those that are new or have changed.
   */
  summaries: { projects?: (Omit<ProjectSummary, 'members'> & { members: string[] })[]; panes: PaneSummary[] };
  notice: Notice;
  copy: { text: string; selections: Selections };
  /** The host is handing over. The client should send no more, hang up, and connect again. */
  restarting: Record<string, never>;
  /** The client should leave, and print this. */
  goodbye: { text: string };
}
