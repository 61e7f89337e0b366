// Makes a sandbox's git directory, as a copy of what git has for the worktree outside.
import { existsSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { configText } from '../git/isolation.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { copyIndex } from '../snapshot/private-index.ts';
import { LENT, readAgreed, type SandboxFolder, writeAgreed } from './folder.ts';
import { writeAgreedEntries } from './index-entries.ts';
import { alternatesOf } from './inside.ts';
import { readOutside, type Side } from './sides.ts';
import { pinSubmodules } from './submodules.ts';

/** The state of a rebase, a cherry-pick or a revert that has stopped. */
const UNFINISHED = 'rebase-merge rebase-apply sequencer REBASE_HEAD CHERRY_PICK_HEAD REVERT_HEAD'.split(' ');

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** It is written directly, which is safe only because no sandbox has had it yet. */
async function writeDraft(git: Git, draft: string, { head, refs }: Side, branch: string): Promise<void> {
  const { own, common } = git.directories;
  await rm(draft, { recursive: true, force: true });
  for (const name of ['objects/info', 'objects/pack', 'refs/heads', 'refs/tags', 'info', 'hooks', 'modules'])
    mkdirSync(join(draft, name), { recursive: true });
  const format = git.setting('extensions.objectformat');
  const config = {
    'core.repositoryformatversion': format ? '1' : '0',
    ...(format && { 'extensions.objectformat': format }),
    'core.bare': 'false',
    'core.logallrefupdates': 'true',
    'include.path': `${LENT.settings}/repository`,
  };
  const files = {
    config: configText(Object.entries(config).map(([key, value]) => ({ key, value }))),
    HEAD: head.startsWith('refs/') ? `ref: ${head}\n` : `${head}\n`,
    'packed-refs': Object.entries(refs).reduce((text, [ref, id]) => `${text}${id} ${ref}\n`, ''),
    'objects/info/alternates': `${[LENT.objects, ...alternatesOf(join(common, 'objects'))].join('\n')}\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(draft, name), text);
  const indexes = readdirSync(own).filter((name) => /^(shared)?index(\.\w{40,})?$/.test(name));
  const copied = [
    ...['info/exclude', 'info/attributes', 'shallow', `logs/${branch}`].map((name) => [common, name]),
    ...['info/sparse-checkout', 'logs/HEAD', ...indexes].map((name) => [own, name]),
  ];
  for (const [from = '', name = ''] of copied) {
    const source = join(from, name);
    // A sandbox of canopy 0.1 could write the worktree's own git directory, and may have left a link there.
    if (!existsSync(source) || (from === own && !entryAt(source)?.isFile())) continue;
    mkdirSync(dirname(join(draft, name)), { recursive: true });
    await copyIndex(source, join(draft, name));
  }
}

/**
 * Makes the git directory if there is none, or if the sandbox has deleted it. With `wasShared`, an earlier sandbox worked
 * in the worktree's real git directory, so an operation that has stopped there is the agent's and moves inside.
 */
export async function ensureGitDirectory(
  git: Git,
  env: InWorktree['env'],
  folder: SandboxFolder,
  wish: string,
  wasShared: boolean,
) {
  const { own } = git.directories;
  const earlier = readAgreed(own);
  const exists = entryAt(join(folder.git, 'HEAD')) !== undefined;
  if (earlier && exists) return;
  const branch = earlier?.branch ?? `refs/heads/${wish}`;
  const outer = await readOutside(git);
  let { head } = outer;
  if (!exists) {
    const draft = `${folder.git}.new`;
    await writeDraft(git, draft, outer, branch);
    const unfinished = wasShared && !earlier ? UNFINISHED.filter((name) => entryAt(join(own, name))) : [];
    for (const name of unfinished)
      await cp(join(own, name), join(draft, name), { recursive: true, verbatimSymlinks: true });
    await writeAgreedEntries(folder, outer.entries);
    if (entryAt(folder.git)) await rename(folder.git, `${folder.git}.damaged-${Date.now()}`);
    await rename(draft, folder.git);
    if (unfinished.some((name) => name.startsWith('rebase-')) && outer.refs[branch]) {
      await git.text(['symbolic-ref', 'HEAD', branch]);
      head = branch;
    }
    for (const name of unfinished) await rm(join(own, name), { recursive: true });
  }
  const pins = earlier?.pins ?? (exists || wasShared ? [] : await pinSubmodules(git, env, outer.entries));
  writeAgreed(folder, { branch, head, refs: exists ? {} : outer.refs, merging: '', onlyInside: [], pins });
}
