import { constants, existsSync } from 'node:fs';
import { access, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PushPreview } from '../../protocol/merging.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { type OfWorktree, readCheckpoints, strandedBy } from '../checkpoints/checkpoints.ts';
import { objectId } from '../git/objects.ts';
import { Git, type InProject, type InWorktree, type TerminalCommand } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';
import { openToLook } from '../open.ts';
import { askForTip } from '../remote/fetch.ts';
import { leaseFor } from '../remote/lease.ts';
import { findTips, nameOfTip, outside } from '../remote/upstream.ts';
import { withoutLogin } from '../sandbox/prepare.ts';
import { droppedCommits } from './base.ts';
import { describeCommits, listCommits, notPushed, pushedSetting } from './commits.ts';
import { hookScript, refuseUntrusted, sortHooks } from './hooks.ts';
import { suggestCommitMessage } from './messages.ts';
import { explainLeftOut, leftOutOf, readWork } from './work.ts';

/** The remote that git would push the branch to, unless another is wished for. */
export async function chooseRemote(git: Git, branch: string, wish?: string): Promise<string> {
  const remotes = await git.lines(['remote']);
  const configured = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`].map((name) =>
    git.setting(name),
  );
  const wanted = wish === undefined ? [...configured, 'origin', remotes.length === 1 && remotes[0]] : [wish];
  const remote = wanted.find((name) => name && remotes.includes(name));
  if (remote) return remote;
  if (remotes.length === 0) throw new UserError('This repository has no remote. Add one with "git remote add".');
  throw new UserError(`Choose a remote with --remote: ${visibleText(remotes.join(', '))}.`);
}

/** Says what a push would send, and what it would not. */
export async function planPush(
  request: OfWorktree & { remote: string | undefined; base: string; task?: string | undefined },
): Promise<PushPreview> {
  const { base: name } = request;
  const git = await openToLook(request);
  const work = await readWork(git);
  const { branch, head, files } = work;
  if (!branch) throw new UserError('This worktree is on no branch. Make one there with "git switch -c NAME".');
  const remote = await chooseRemote(git, branch, request.remote);
  // A base that has been deleted does not stand in the way of a push.
  const base = await findTips(git, name);
  const [dropped] = base ? await notPushed(git, await droppedCommits(git, base, head), branch) : [];
  if (base && dropped) {
    throw new UserError(
      `${visibleText(branch)} still has ${await describeCommits(git, [dropped])}, which ${visibleText(name)} has dropped and review does not show. Leave it behind with "git rebase --onto ${visibleText(nameOfTip(base))} ${dropped.slice(0, 7)}" in the worktree.`,
    );
  }
  const stranded = strandedBy((await readCheckpoints(git, request.key)).all) ?? [];
  const own = await listCommits(git, [head, ...(base ? outside(base) : [])]);
  const uncommitted = await pathsBetween(git, head, files.tree);
  return {
    remote,
    branch,
    head,
    lease: await leaseFor(git, { remote, branch, head }),
    tree: files.tree,
    message: await suggestCommitMessage(git, work, request.task),
    uncommitted: uncommitted.length,
    uncommittedNames: visibleText(someOf(uncommitted, 4)),
    leftOut: explainLeftOut(await leftOutOf(request, files)),
    rewound: await describeCommits(
      git,
      own.filter((commit) => stranded.includes(commit)),
    ),
    commits: await describeCommits(git, await notPushed(git, own, branch)),
  };
}

/** Whether the repository has files in Git LFS, with or without the hook that uploads them. */
const usesLfs = async (git: Git): Promise<boolean> =>
  git.config.some(({ key }) => key.startsWith('filter.lfs.')) &&
  (git.config.some(({ key }) => key === 'lfs.storage')
    ? (await git.records(['ls-files', '-z', ':(attr:filter=lfs)'])).length > 0
    : existsSync(join(git.directories.common, 'lfs/objects')));

interface Push {
  remote: string;
  branch: string;
  head: string;
}

interface PushOrder extends Push {
  /** The one commit that it may replace on the remote. */
  lease?: string | null;
  verify: boolean;
  scratch: string;
  moved?: Record<string, string>;
  /** A file that is made once the remote has answered. */
  answered?: string;
}

/** A push of the branch at exactly `head`, to the branch of the same name. */
export async function pushCommand(request: InProject & InWorktree & PushOrder): Promise<TerminalCommand> {
  const { remote, branch, scratch, verify } = request;
  const git = await Git.open(request);
  const { allowed, untrusted } = await sortHooks(git, request, ['pre-push']);
  if (verify) refuseUntrusted(untrusted);
  const hooks = verify ? allowed.filter(({ source }) => source !== 'lfs') : [];
  const uploads = allowed.some(({ source }) => source === 'lfs') || (await usesLfs(git));

  // Only git knows what it is about to send, so it gets one hook of canopy's, which checks that and calls the others.
  const steps = [
    ...hooks.map((hook, index) => `hook '${hookScript(hook)}' "$CANOPY_HOOK_${index}"`),
    ...(uploads ? ['git lfs pre-push'] : []),
  ];
  const moved = Object.entries(request.moved ?? {}).filter(([name]) => /^[A-Za-z_]\w*$/.test(name));
  const exports = moved.map(([name]) => `export ${name}="$CANOPY_MOVED_${name}"; `).join('');
  const script = [
    '#!/bin/sh',
    `hook() (${exports}exec /bin/sh -c "$@")`,
    'update=$(cat)',
    '[ -z "$CANOPY_ANSWERED" ] || : >"$CANOPY_ANSWERED"',
    `case $update in '' | *' ${objectId(request.head)} refs/'*) ;;`,
    "*) echo 'The branch has moved in the meantime. Look at it again, and retry.' >&2; exit 1 ;; esac",
    ...steps.map((step) => `{ [ -z "$update" ] || printf '%s\\n' "$update"; } | ${step} "$@" || exit`),
  ];
  const file = join(scratch, 'pre-push');
  await writeFile(file, `${script.join('\n')}\n`, { mode: 0o700 });
  await access(file, constants.X_OK).catch(() => {
    throw new UserError(`Git cannot run a hook in ${visibleText(scratch)}. Mount that folder without "noexec".`);
  });

  const receiver = git.config.findLast(
    (entry) => !entry.fromRepository && entry.key === `remote.${remote}.receivepack`,
  );
  const options = [
    '--set-upstream',
    '--no-follow-tags',
    '--recurse-submodules=no',
    `--receive-pack=${receiver?.value ?? 'git-receive-pack'}`,
  ];
  const ref = `refs/heads/${branch}`;
  if (request.lease) options.push(`--force-with-lease=${ref}:${objectId(request.lease)}`);
  const command = git
    .withSetting('core.hooksPath', scratch)
    .withSetting('hook.pre-push.enabled', 'true')
    .terminalCommand(['push', ...options, '--', remote, `${ref}:${ref}`]);
  for (const [index, hook] of hooks.entries()) command.env[`CANOPY_HOOK_${index}`] = hook.command;
  for (const [name, value] of moved) command.env[`CANOPY_MOVED_${name}`] = value;
  command.env.CANOPY_ANSWERED = request.answered ?? '';
  return command;
}

/** What git would give a pre-push hook, but for the login in the URL. Undefined if there is no such hook. */
export async function prePushArguments(request: InProject & InWorktree & Push) {
  const { remote, branch, head } = request;
  const git = await Git.open(request);
  if ((await sortHooks(git, request, ['pre-push'])).allowed.every(({ source }) => source === 'lfs')) return undefined;
  const ref = `refs/heads/${branch}`;
  // A remote that does not answer without a prompt counts as lacking the branch, so that the hook checks all of it.
  const there = (await askForTip(git, remote, branch).catch(() => null)) ?? '0'.repeat(head.length);
  const url = (await git.textOrNull(['remote', 'get-url', '--push', '--', remote])) ?? remote;
  return { args: [remote, withoutLogin(url)], input: there === head ? '' : `${ref} ${head} ${ref} ${there}\n` };
}

/** A clone of a single branch keeps no remote-tracking branch for the others, and a rewind has to know what was sent. */
export async function rememberPush(request: InWorktree & Push): Promise<void> {
  const { branch, head } = request;
  const git = await Git.open(request);
  if ((await notPushed(git, [head], branch)).length > 0) await git.text(['config', pushedSetting(branch), head]);
}
