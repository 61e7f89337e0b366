import type { Listener, ProcessId } from '../../protocol/processes.ts';

export interface ProcessEntry extends ProcessId {
  parent: number;
  group: number;
  /** 0 where the system does not tell. */
  session: number;
  /** The foreground process group of its terminal; 0 or less if it has none. */
  foregroundGroup: number;
  /** Its own time, and that of the children it has reaped. */
  cpuMs: number;
  /** Resident bytes. */
  memory: number;
  zombie: boolean;
}

/** What may tie a process to a pane once it has left the pane's tree and session. */
export interface PaneHints {
  /** The pane's mark in its environment, as `NAME=VALUE`. */
  marker?: string | undefined;
  directory?: string | undefined;
}

export interface ProcessTable {
  /** Lists every process. An entry for which `mayBeStale` is true may be reused from the previous snapshot. */
  snapshot(mayBeStale?: (pid: number) => boolean): Promise<ProcessEntry[]>;
  /** Reads only these processes, afresh. */
  lookUp(pids: number[]): Promise<ProcessEntry[]>;
  /** The command line of a process in the latest snapshot. */
  argv(pid: number): Promise<string[]>;
  hints(pids: number[]): Promise<Map<number, PaneHints>>;
  /** The TCP ports that these listen on, by pid. */
  listeners(pids: number[]): Promise<Map<number, Listener[]>>;
}

export const identity = ({ pid, started }: ProcessId): string => `${pid} ${started}`;

export const listener = (address: string, port: number): Listener => ({
  port,
  address: ['*', '0.0.0.0', '127.0.0.1', '::', '::1'].includes(address) ? 'localhost' : address,
});
