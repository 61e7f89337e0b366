import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { currentBranch } from '../git/objects.ts';
import { Git, type InProject, type InWorktree } from '../git/runner.ts';
import { treeOf } from '../git/trees.ts';
import { workingTree } from '../snapshot/tree.ts';
import { hookErrand } from './hooks.ts';

async function chooseRemote(git: Git, branch: string, wish: string | undefined): Promise<string> {
  const remotes = (await git.text(['remote'])).split('\n').filter(Boolean);
  const configured = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`].map(
    (name) => git.config.findLast(({ key }) => key === name)?.value,
  );
  const wanted = wish === undefined ? [...configured, 'origin', remotes.length === 1 && remotes[0]] : [wish];
  const remote = wanted.find((name) => name && remotes.includes(name));
  if (remote) return remote;
  if (remotes.length === 0) throw new Refusal('This repository has no remote. Add one with "git remote add".');
  throw new Refusal(`Choose a remote with --remote: ${visibleText(remotes.join(', '))}.`);
}

/** A push of the worktree's real branch, never forced, to the branch of the same name. */
export async function planPush(request: InProject & InWorktree & { remote: string | undefined; scratch: string }) {
  const git = await Git.open(request);
  const branch = await currentBranch(git);
  if (!branch) throw new Refusal('This worktree is on no branch. Make one there with "git switch -c NAME".');
  const remote = await chooseRemote(git, branch, request.remote);
  const [hook, { tree }, committed] = await Promise.all([
    hookErrand({ ...request, hook: 'pre-push', args: [] }),
    workingTree(git),
    treeOf(git, 'HEAD'),
  ]);

  // Only git knows what this hook is to be told, so git gets a hooks directory that holds nothing else.
  const hookPath = typeof hook === 'object' ? hook.args.at(-1) : undefined;
  if (hookPath) await writeFile(join(request.scratch, 'pre-push'), '#!/bin/sh\n"$CANOPY_HOOK" "$@"\n', { mode: 0o700 });
  const receiver = git.config.findLast(
    (entry) => !entry.fromRepository && entry.key === `remote.${remote}.receivepack`,
  );
  const options = [
    '--set-upstream',
    '--recurse-submodules=no',
    `--receive-pack=${receiver?.value ?? 'git-receive-pack'}`,
  ];
  const ref = `refs/heads/${branch}`;
  const errand = git
    .withSetting('core.hooksPath', request.scratch)
    .errand(['push', ...options, '--', remote, `${ref}:${ref}`]);
  if (hookPath) errand.env.CANOPY_HOOK = hookPath;
  return { errand, remote, branch, uncommitted: tree !== committed, hookUntrusted: hook === 'untrusted' };
}
