/** Something that a repository asks canopy to run. */
export interface TrustItem {
  /** Changes whenever what would be run does. */
  id: string;
  kind: 'command' | 'filter' | 'hook';
  /** The config key, or the hook's name. */
  name: string;
  /** The command line, or the hook's path. */
  command: string;
  trusted: boolean;
}

export interface CheckResult {
  worktree: string;
  command: string;
  status: 'running' | 'passed' | 'failed';
  /** The files have changed since it started. */
  stale: boolean;
  exitCode: number | null;
  /** When it started, in milliseconds since 1970. */
  at: number;
  seconds: number;
  /** The end of what it printed, as plain text. */
  output: string;
}

/** The end of what a command has printed, as plain text. */
export interface OutputTail {
  output: string;
  /** How many lines came before it. */
  firstLine: number;
}

/** A branch or worktree that exists, and that canopy does not list yet. */
export interface Openable {
  branch: string | null;
  /** Where it is checked out. */
  path: string | null;
  /** Such as `origin/fix`, for a branch that exists only there. */
  remote?: string;
}

/** Ends each refusal that an approval would lift. The TUI answers such a refusal by opening its trust dialog. */
export const ASK_FOR_TRUST = 'Review and approve it with "canopy trust".';
