// Runs the hooks of one event. They may call code that the agent wrote, so a sandboxed worktree's run in its sandbox.
import { constants } from 'node:fs';
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../../store/errors.ts';
import type { TerminalCommand } from '../../../worktree/git/runner.ts';
import type { HookCommand } from '../../../worktree/merge/hooks.ts';
import { prepareHook } from '../../core/panes/launch.ts';
import { isSandboxed } from '../../core/projects/sandbox.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { JobResult } from '../../core/worker/jobs.ts';

interface HookOptions {
  args: string[];
  /** A tree that the hooks are to find staged. */
  staged?: string;
  /** The checkout in which they run, if that is not the operation's worktree. */
  path?: string;
  /** What they read on standard input. */
  input?: string;
}

export type HookOrder = HookOptions & { scratch: string; sandboxed: boolean };

/** What hooks need of the merge, commit or push that they are part of. */
interface Operation {
  worktree: Worktree;
  warnings: string[];
  scratch: string;
  hookCommands(event: string, options: HookOrder): Promise<JobResult<'hookCommands'>>;
  run(command: TerminalCommand, options: { title: string; failure: string }): Promise<void>;
}

async function runInSandbox(
  operation: Operation,
  worktree: Worktree,
  event: string,
  { needs, ...command }: HookCommand,
): Promise<void> {
  await worktree.project.host.reloadConfig();
  const failure = `The ${event} hook failed in the sandbox of ${worktree.name}. If it lacks a file or a variable there, add that to sandbox_readable or pass_env in the config.`;
  const confined = await prepareHook(worktree, command, needs);
  await operation.run({ ...command, ...confined }, { title: `${event} hook, in the sandbox`, failure });
}

async function runIn(operation: Operation, scratch: string, event: string, options: HookOptions): Promise<void> {
  const { path = operation.worktree.path } = options;
  const worktree = operation.worktree.project.worktrees.find((each) => each.path === path);
  const sandboxed = worktree !== undefined && isSandboxed(worktree);
  const { commands, skipped } = await operation.hookCommands(event, { ...options, scratch, sandboxed });
  if (skipped) operation.warnings.push(`The ${event} hook was not run. "canopy trust" shows it and allows it.`);
  for (const command of commands) {
    if (command.needs && worktree) await runInSandbox(operation, worktree, event, command);
    else await operation.run(command, { title: `${event} hook`, failure: `The ${event} hook failed.` });
  }
}

/** Each event gets a new folder, since a sandboxed hook can leave links in its own. */
const newFolder = ({ scratch }: Operation) => mkdtemp(join(scratch, 'hook-'));

export const runHooks = async (operation: Operation, event: string, options: HookOptions): Promise<void> =>
  runIn(operation, await newFolder(operation), event, options);

/** Gives the hooks a file with a commit message as their first argument, and returns the message as they leave it. */
export async function runMessageHooks(operation: Operation, event: string, message: string, options: HookOptions) {
  const folder = await newFolder(operation);
  const file = join(folder, 'COMMIT_EDITMSG');
  await writeFile(file, message);
  await runIn(operation, folder, event, { ...options, args: [file, ...options.args] });
  const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  return readFile(file, { encoding: 'utf8', flag }).catch(() => {
    throw new UserError(
      `The ${event} hook did not leave the commit message in a plain file, so nothing was committed.`,
    );
  });
}
