// The host's results as sentences, which the commands and the interface share.

import { hostname, userInfo } from 'node:os';
import type { Comment } from '../protocol/diff.ts';
import type { RewindPreview } from '../protocol/merging.ts';
import type { EndedProcess, Link, Listener, PaneProcesses } from '../protocol/processes.ts';
import type { CheckResult, TrustItem } from '../protocol/project-setup.ts';
import type { Receipt } from '../protocol/prompts.ts';
import type { TimelineEntry } from '../protocol/timeline.ts';
import { abridged, duration, someOf } from './words.ts';

export const pastConflictSentence = ({ id, conflicts }: RewindPreview, base: string): string =>
  `Checkpoint ${id} conflicts with what has come from ${base} since, in ${someOf(conflicts)}.`;

export const trustLabel = ({ kind, name }: TrustItem): string =>
  kind === 'command' ? `${name} (.canopy.toml)` : `${name} (git ${kind})`;

/** To follow "The check". */
export function checkVerdict({ status, exitCode, seconds, stale }: CheckResult): string {
  if (status === 'running') return `has been running for ${duration(Math.ceil(seconds))}`;
  const how = status === 'failed' && exitCode ? `failed with exit code ${exitCode}` : status;
  return `${how} in ${duration(seconds)}${stale ? ', but the files have changed since it started' : ''}`;
}

export function receiptLine({ pane, status, reason }: Receipt): string {
  if (status === 'delivered') return `Delivered to ${pane}.`;
  return status === 'queued' ? `Queued for ${pane}: ${reason}.` : `Not delivered to ${pane}: ${reason}.`;
}

export const placeOf = ({ path, line, endLine }: Pick<Comment, 'path' | 'line' | 'endLine'>): string =>
  line === 0 ? path : `${path}:${line}${endLine > line ? `-${endLine}` : ''}`;

const NAMED_FILES = 3;
const SHOWN_PROMPT_LENGTH = 80;

/** What happened, in one line. `file` is named first. */
export function entryText(entry: TimelineEntry, file = ''): string {
  const { pane, prompt, files = [], moreFiles = 0, sharedWith = [] } = entry;
  const text = prompt ? `"${abridged(prompt, SHOWN_PROMPT_LENGTH)}"` : entry.text;
  const first = (path: string) => Number(file !== '' && path.startsWith(file));
  const named = files.toSorted((a, b) => first(b) - first(a)).slice(0, NAMED_FILES);
  const unnamed = files.length + moreFiles - named.length;
  const shared =
    sharedWith.length > 0 ? ` (${pane ? 'worktree shared with' : 'panes there:'} ${sharedWith.join(', ')})` : '';
  return `${text}${shared}${named.length > 0 ? `: ${named.join(', ')}` : ''}${unnamed > 0 ? ` and ${unnamed} more` : ''}`;
}

/** Such as `+12 -3`, or nothing where the lines were not counted. */
export const linesText = ({ added, removed }: { added?: number | undefined; removed?: number | undefined }): string =>
  added === undefined ? '' : `+${added} -${removed}`;

/** In local time, as `2025-03-01` and `14:05:09`. */
export function entryTime({ at }: TimelineEntry): { date: string; time: string } {
  const moment = new Date(at);
  const local = new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString();
  return { date: local.slice(0, 10), time: local.slice(11, 19) };
}

const MAX_NAME_LENGTH = 60;

export function nameProcess({ pid, command }: EndedProcess): string {
  return `${command.length > MAX_NAME_LENGTH ? `${command.slice(0, MAX_NAME_LENGTH - 3)}...` : command} (${pid})`;
}

/** A sentence on what ended along with a pane's own program, if anything did. */
export function endedLines(ended: EndedProcess[]): string[] {
  if (ended.length === 0) return [];
  return [`Also ended: ${someOf(ended.map(nameProcess))}.`];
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
