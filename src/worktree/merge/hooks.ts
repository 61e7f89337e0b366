// Turns the hooks of one event into commands for a terminal.
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ASK_FOR_TRUST } from '../../protocol/project-setup.ts';
import { UserError } from '../../store/errors.ts';
import { type Environment, gitEnvironment, mayPrompt } from '../git/environment.ts';
import { type Hook, hooksOf } from '../git/hooks.ts';
import { objectId } from '../git/objects.ts';
import { Git, type InProject, type InWorktree, type TerminalCommand } from '../git/runner.ts';
import { openToSave } from '../open.ts';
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
  const mayRun = ({ id, event, command }: Hook) =>
    id === null || trusted.includes(id) || own.some((hook) => hook.event === event && hook.command === command);
  return { allowed: hooks.filter(mayRun), untrusted: hooks.filter((hook) => !mayRun(hook)) };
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
  /** Variables that point at the worktree. Only hooks get them, since an agent could put a `git` on such a PATH. */
  moved?: Environment;
}

export interface HookCommand extends TerminalCommand {
  /** What a sandbox has to show it. Git LFS has none, as it runs no code of the repository's. */
  needs?: { readable: string[]; writable: string[] };
}

/** A hook's file may call others in its folder. Husky's, which are in `_`, call those one folder up. */
function filesOf({ source, command }: Hook, checkout: string): string[] {
  if (source !== 'file') return [];
  const folder = dirname(command);
  return [command, basename(folder) === '_' ? dirname(folder) : folder].filter((path) => path !== checkout);
}

/** Refuses if a hook of these events is not trusted, so that none of the others runs in vain. */
export async function requireTrustedHooks(request: Where & { events: string[] }): Promise<void> {
  refuseUntrusted((await sortHooks(await Git.open(request), request, request.events)).untrusted);
}

/** `skipped` says that a hook was left out for want of trust, which only one that cannot refuse ever is. */
export async function hookCommands(request: Request): Promise<{ commands: HookCommand[]; skipped: boolean }> {
  const { event, args, staged, input, scratch, root, checkout = root } = request;
  const git = await Git.open(request);
  const { allowed, untrusted } = await sortHooks(git, request, [event]);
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
  const redirect = input === undefined ? '' : 'exec <"$CANOPY_INPUT"; ';
  const commands = allowed.flatMap((hook): HookCommand[] => {
    // The push itself uploads what is in Git LFS.
    if (hook.source === 'lfs') return event === 'pre-push' ? [] : [git.terminalCommand(['lfs', event, ...args])];
    // As in git, a command that takes no arguments is run exactly as it is written.
    const script = redirect + (hook.source === 'config' && args.length === 0 ? 'eval "$0"' : hookScript(hook));
    const needs = { readable: filesOf(hook, checkout), writable: [scratch] };
    return [{ file: '/bin/sh', args: ['-c', script, hook.command, ...args], cwd: request.path, env, needs }];
  });
  return { commands, skipped: untrusted.length > 0 };
}
