// What git knows that a new pull request starts from.
import { baseTip, lookUp, readBlob } from '../git/objects.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { remoteBranches } from '../lifecycle/existing.ts';
import { trackedBy } from './remotes.ts';

const MAX_TEMPLATE_BYTES = 60_000;
/** Where GitHub looks, in its order. */
const TEMPLATE_FOLDERS = ['.github/', '', 'docs/'];

/** It is read from the base, as the forge does, and so is not what the agent may have made of it. */
async function templateIn(git: Git, commit: string): Promise<string> {
  const entries = await git.records(['ls-tree', '-z', commit, '--', '.', '.github/', 'docs/']);
  const files = entries.flatMap((entry) => {
    const [, id, folder] = /^100\d+ blob (\w+)\t(.*\/|)pull_request_template(?:\.md|\.txt)?$/i.exec(entry) ?? [];
    return id ? { id, folder } : [];
  });
  const [file] = TEMPLATE_FOLDERS.flatMap((wanted) => files.filter(({ folder }) => folder === wanted));
  if (!file) return '';
  const text = new TextDecoder().decode((await readBlob(git, file.id)).subarray(0, MAX_TEMPLATE_BYTES));
  return text.replaceAll('\r\n', '\n').trim();
}

export async function describeBranch(request: InWorktree & { base: string }) {
  const { base } = request;
  const git = await Git.open(request);
  const tracked = trackedBy(git, base);
  const [tip, remotes, [local, upstream]] = await Promise.all([
    baseTip(git, base),
    remoteBranches(git),
    lookUp(git, [`refs/heads/${base}`, `refs/remotes/${tracked?.remote}/${tracked?.name}`]),
  ]);
  const known = [tip, upstream?.id].flatMap((id) => (id ? `^${id}` : []));
  const subjects = (...range: string[]) =>
    git.lines(['log', '--no-show-signature', '--max-count=100', '--no-merges', '--format=%s', ...range, '--']);
  const published = upstream?.id ?? tip;
  return {
    /** The base's name on a remote. Null if it is a tag or a commit. */
    baseName: local ? (tracked?.name ?? base) : (remotes.get(base) ?? null),
    /** Of the branch's own commits, latest first. */
    subjects: await subjects('HEAD', ...known),
    /** Of the base's commits that the branch has and no remote does. Review does not show them. */
    unpushedBase:
      tip && upstream
        ? await subjects((await git.textOrNull(['merge-base', tip, 'HEAD'])) ?? tip, '--not', '--remotes')
        : [],
    template: published ? await templateIn(git, published) : '',
    /** Whether a push is likely to start checks. */
    hasWorkflows: (await lookUp(git, ['HEAD:.github/workflows']))[0] !== null,
  };
}
