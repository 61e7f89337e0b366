/** How a process is known to be a pane's. The last is a guess, so such a process is never signalled. */
export type Link = 'tree' | 'session' | 'marker' | 'directory';

/** A pid alone may come to mean another process. With the start time, in the system's own terms, it cannot. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface Listener {
  port: number;
  /** What it is bound to; `localhost` if that reaches it. */
  address: string;
}

interface ProcessReport extends ProcessId {
  parent: number;
  link: Link;
  command: string;
  /** Percent of one core. */
  cpu: number;
  /** Resident bytes. */
  memory: number;
  ports: Listener[];
}

export interface PaneProcesses {
  pane: string;
  name: string;
  cpu: number;
  memory: number;
  ports: number[];
  /** The names of the credentials that its program did not inherit. */
  withheld: string[];
  /** Its CPU in each of the last seconds, oldest first. */
  cpuHistory: number[];
  /** Each is followed by its descendants, which are one deeper. */
  processes: (ProcessReport & { depth: number })[];
}

export interface EndedProcess {
  pid: number;
  command: string;
}

/** What `ps` shows of the parent of a pane's program ends with this. */
export const WAITER_NAME = 'canopy-pane';
