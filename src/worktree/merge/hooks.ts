// Turns the hooks of one event into commands for a terminal.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ASK_FOR_TRUST } from '../../protocol/project-setup.ts';
import { UserError } from '../../store/errors.ts';
import { type Environment, gitEnvironment, mayPrompt } from '../git/environment.ts';
import { type Hook, hooksOf } from '../git/hooks.ts';
import { objectId } from '../git/objects.ts';
import { Git, type InProject, type InWorktree, type TerminalCommand } from '../git/runner.ts';
import { openToSave } from '../open.ts';
import { hookInSandbox } from '../sandbox/hooks.ts';
import { publish } from '../store/publish.ts';

type Where = InProject & InWorktree;

/** The hooks of these events, by whether they may run. */
export async function sortHooks(git: Git, where: Where, events: string[]) {
  const { root, checkout = root, typedPath = checkout, env, trusted = [] } = where;
  const hooks = (await hooksOf(git, checkout, env.HOME)).filter(({ event }) => events.includes(event));
  // A worktree inherits settings through the repository's config, where the user's own hooks look like the repository's.
  const typed =
    hooks.length > 0 && typedPath !== checkout && (await Git.open({ path: checkout, env: { ...env, PWD: typedPath } }));
  const own = typed ? (await hooksOf(typed, checkout, env.HOME)).filter(({ id }) => id === null) : [];
  const isUsersOwn = ({ id, event, command }: Hook) =>
    id === null || own.some((hook) => hook.event === event && hook.command === command);
  const mayRun = (hook: Hook) => isUsersOwn(hook) || trusted.includes(hook.id ?? '');
  return { allowed: hooks.filter(mayRun), untrusted: hooks.filter((hook) => !mayRun(hook)), isUsersOwn };
}

export function refuseUntrusted([hook]: Hook[]): void {
  if (!hook) return;
  throw new UserError(
    `This repository's ${hook.event} hook has to run first, and is new or has changed. Nothing was done. ${ASK_FOR_TRUST} To skip the hooks, add --no-verify.`,
  );
}

/** The script for `sh -c`. Its `$0` is the hook's command, and the rest are the hook's arguments. */
export const hookScript = ({ source }: Hook): string =>
  // Through a shell, which like git takes a file with no `#!` line for a script.
  source === 'file' ? '"$0" "$@"' : 'eval "$0 \\"\\$@\\""';

interface Request extends Where {
  event: string;
  args: string[];
  scratch: string;
  /** A tree that the hooks are to find staged. */
  staged?: string | undefined;
  /** What the hooks read on standard input, in place of the terminal. */
  input?: string | undefined;
  /** The repository's hooks are to run in the checkout's sandbox. */
  sandboxed?: boolean;
  /** Variables that point at the worktree. Only hooks get them, since an agent could put a `git` on such a PATH. */
  moved?: Environment;
}

export interface HookCommand extends TerminalCommand {
  /** What the sandbox has to show it, if it is to run in one. */
  needs?: { readable: string[]; writable: string[] };
}

/** Refuses if a hook of these events is not trusted, so that none of the others runs in vain. */
export async function requireTrustedHooks(request: Where & { events: string[] }): Promise<void> {
  refuseUntrusted((await sortHooks(await Git.open(request), request, request.events)).untrusted);
}

/** `skipped` says that a hook was left out for want of trust, which only one that cannot refuse ever is. */
export async function hookCommands(request: Request): Promise<{ commands: HookCommand[]; skipped: boolean }> {
  const { event, args, staged, input, scratch, root, checkout = root } = request;
  const git = await Git.open(request);
  const { allowed, untrusted, isUsersOwn } = await sortHooks(git, request, [event]);
  if (!event.startsWith('post-')) refuseUntrusted(untrusted);
  const env = mayPrompt(gitEnvironment({ ...request.env, ...request.moved }));
  if (staged && allowed.length > 0) {
    const index = join(scratch, 'index');
    env.GIT_INDEX_FILE = index;
    const stage = () => git.withIndex(index).text(['read-tree', objectId(staged)]);
    // As `git add` would, since the hook's own git looks in the repository.
    await publish(await openToSave(request), [objectId(staged)], stage);
  }
  if (input !== undefined) {
    env.CANOPY_INPUT = join(scratch, 'input');
    await writeFile(env.CANOPY_INPUT, input);
  }
  // The push itself uploads what is in Git LFS, with the user's login.
  if (event === 'pre-push') env.GIT_LFS_SKIP_PUSH = '1';
  const commandFor = async (hook: Hook): Promise<HookCommand> => {
    if (hook.source === 'lfs') return git.terminalCommand(['lfs', event, ...args]);
    const confined = request.sandboxed && !isUsersOwn(hook) ? await hookInSandbox(git, hook, checkout) : undefined;
    const script = [
      confined?.prelude ?? '',
      input === undefined ? '' : 'exec <"$CANOPY_INPUT"; ',
      // As in git, a command that takes no arguments is run exactly as it is written.
      hook.source === 'config' && args.length === 0 ? 'eval "$0"' : hookScript(hook),
    ].join('');
    const words = ['-c', script, confined?.command ?? hook.command, ...args];
    const needs = confined && { readable: confined.readable, writable: [scratch] };
    return { file: '/bin/sh', args: words, cwd: request.path, env, needs };
  };
  const due = allowed.filter(({ source }) => source !== 'lfs' || event !== 'pre-push');
  return { commands: await Promise.all(due.map(commandFor)), skipped: untrusted.length > 0 };
}
