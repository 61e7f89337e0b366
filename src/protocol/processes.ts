// A pane's processes, as the host reports them, and the words for them that the CLI and the TUI share.
import { hostname, userInfo } from 'node:os';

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
  /** Its CPU in each of the last seconds, oldest first. */
  cpuHistory: number[];
  /** Each is followed by its descendants, which are one deeper. */
  processes: (ProcessReport & { depth: number })[];
}

export interface EndedProcess {
  pid: number;
  command: string;
}

const MOST_NAMED = 8;
const MAX_NAME_LENGTH = 60;

/** At most four characters and a unit. */
export function byteSize(bytes: number): string {
  const megabytes = bytes / 2 ** 20;
  if (megabytes < 999.5) return `${Math.round(megabytes)}M`;
  return `${(megabytes / 1024).toFixed(megabytes < 10_188 ? 1 : 0)}G`;
}

export function nameProcess({ pid, command }: EndedProcess): string {
  return `${command.length > MAX_NAME_LENGTH ? `${command.slice(0, MAX_NAME_LENGTH - 3)}...` : command} (${pid})`;
}

/** A sentence on what ended along with a pane's own program, if anything did. */
export function endedLines(ended: EndedProcess[]): string[] {
  if (ended.length === 0) return [];
  const more = ended.length > MOST_NAMED ? ` and ${ended.length - MOST_NAMED} more` : '';
  return [`Also ended: ${ended.slice(0, MOST_NAMED).map(nameProcess).join(', ')}${more}.`];
}

const LINK_NOTES: Record<Link, string> = { tree: '', session: 'orphan', marker: 'detached', directory: 'guess' };

/** The command, indented by its depth, after a word on how it was found if it has left the pane's tree. */
export function commandInTree({ command, depth, link }: PaneProcesses['processes'][number]): string {
  return `${'  '.repeat(Math.min(depth, 8))}${depth === 0 && link !== 'tree' ? `(${LINK_NOTES[link]}) ` : ''}${command}`;
}

function userName(env: NodeJS.ProcessEnv): string {
  try {
    return userInfo().username;
  } catch {
    return env.USER ?? 'USER'; // A container's user may have no name.
  }
}

/** What to run on one's own machine to reach a port here. Over ssh, it goes the way that this client came. */
export function tunnelCommand({ port, address }: Listener, env: NodeJS.ProcessEnv): string {
  const [, , server = hostname(), sshPort = '22'] = env.SSH_CONNECTION?.split(' ') ?? [];
  // Only root may listen below 1024.
  const local = port < 1024 ? port + 8000 : port;
  const forward = address.includes(':') ? `'${local}:[${address}]:${port}'` : `${local}:${address}:${port}`;
  return `ssh -L ${forward} ${sshPort === '22' ? '' : `-p ${sshPort} `}${userName(env)}@${server}`;
}
