import { MAX_TASK_LENGTH } from '../../../protocol/pane-info.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import type { Host } from '../../core/host.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { redact, redactProse } from '../timeline/index.ts';
import { followPrompts } from './prompts-seen.ts';

declare module '../../core/host.ts' {
  interface HostEvents {
    /** A prompt has started a turn. The text may hold credentials. */
    prompted: [pane: Pane, text: string];
  }
}

/** Credentials are hidden before a prompt is cut to a task's length, since the cut could split one. */
const MAX_REDACTED_LENGTH = 20_000;

function tidied(text: string): string | null {
  const lines = text.trim().split(/\r\n?|\n/);
  const plain = lines.map((line) => visibleText(line.replaceAll('\t', ' ')).trimEnd()).join('\n');
  if (plain.length <= MAX_TASK_LENGTH) return plain || null;
  return `${plain.slice(0, MAX_TASK_LENGTH - 1).replace(/\p{Surrogate}$/u, '')}…`;
}

/** A task is stored, and becomes a commit's message and a pull request's title, so it holds no credentials. */
export const taskFrom = (prompt: string): string | null =>
  tidied(redact(redactProse(prompt.trimStart().slice(0, MAX_REDACTED_LENGTH))));

/** A worktree has the task of its first pane that had one, and follows that pane when the user changes it. */
export function setTask(pane: Pane, text: string | null): void {
  const { worktree } = pane;
  const task = tidied(text ?? '');
  const isAnothers = worktree?.panes.some((other) => other !== pane && other.task && other.task === worktree.task);
  if (worktree && (worktree.task === null || (worktree.task === pane.task && !isAnothers))) worktree.task = task;
  pane.update({ task });
}

export function register(host: Host): void {
  host.handle('pane.task', async ({ pane: target, task }, context) => {
    const pane = await context.pane(target);
    if (task !== undefined) setTask(pane, task);
    return paneInfo(pane);
  });
  const adopt = (pane: Pane, prompt: string) => pane.task === null && setTask(pane, taskFrom(prompt));
  host.on('promptQueued', (pane, text) => (!pane.isShell || pane.agent) && adopt(pane, text));
  host.on('prompted', adopt);
  followPrompts(host);
}
