import { relearnBeforeFinalMasking } from '../../../panes/env-files.ts';
import type { Host } from '../../core/host.ts';
import { onNewSecrets } from '../../core/new-secrets.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { queueOf } from '../prompts/index.ts';
import { followPrompts } from './prompts-seen.ts';
import { isAgentCommand, keptPrompt, maskedTask } from './task-text.ts';

export { maskedTask };

declare module '../../core/host.ts' {
  interface HostEvents {
    /** A prompt has started a turn. Credentials in the text are hidden. */
    prompted: [pane: Pane, text: string];
  }
}

/** A worktree has the task of its first pane that had one, and follows that pane when the user changes it. */
export function setTask(pane: Pane, text: string | null): void {
  const { worktree } = pane;
  const task = maskedTask(text);
  const isAnothers = worktree?.panes.some((other) => other !== pane && other.task && other.task === worktree.task);
  if (worktree && (worktree.task === null || (worktree.task === pane.task && !isAnothers))) worktree.task = task;
  pane.update({ task });
}

function adopt(pane: Pane, prompt: string | null): void {
  if (pane.task === null && prompt && !isAgentCommand(prompt)) setTask(pane, prompt);
}

/** Outside a worktree there is no entry for a turn, so a prompt gets its own, unless the queue is about to give it one. */
function recordWithoutTurn(pane: Pane, text: string): void {
  const { project, worktree, agent, name } = pane;
  const isQueued = queueOf(project)
    .prompts(pane)
    .some(({ stage }) => stage === 'sending');
  if (agent && !worktree && !isQueued)
    project.host.emit('timelineEvent', project, { kind: 'prompt', pane: name, worktree: null, text });
}

function maskTasksAgain(host: Host): void {
  for (const pane of host.projects.panes()) {
    const task = maskedTask(pane.task);
    if (task !== pane.task) pane.update({ task });
  }
  for (const worktree of [...host.projects].flatMap(({ worktrees }) => worktrees)) {
    const task = maskedTask(worktree.task);
    if (task === worktree.task) continue;
    worktree.task = task;
    worktree.project.changed();
  }
}

/** Call before a task goes into a commit or a pull request. Its key may have reached a `.env` file while all was quiet. */
export async function maskTasksNow(host: Host): Promise<void> {
  await relearnBeforeFinalMasking();
  maskTasksAgain(host);
}

export function register(host: Host): void {
  host.handle('pane.task', async ({ pane: target, task }, context) => {
    const pane = await context.pane(target);
    if (task !== undefined) setTask(pane, task);
    return paneInfo(pane);
  });
  host.on('promptQueued', (pane, text) => (!pane.isShell || pane.agent) && adopt(pane, keptPrompt(text)));
  host.on('prompted', adopt).on('prompted', recordWithoutTurn);
  onNewSecrets(host, () => maskTasksAgain(host));
  followPrompts(host);
}
