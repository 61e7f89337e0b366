// What a comment was written about, and where that is now.
import { relative, resolve } from 'node:path';
import type { FollowedRange, LineRange } from '../../protocol/diff.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { changedFiles } from '../diff/files.ts';
import { scan } from '../diff/scan.ts';
import { fileContent } from '../files/read.ts';
import { isolated } from '../git/isolation.ts';
import { lookUp, objectId, readBlob } from '../git/objects.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { openToLook } from '../open.ts';
import { followLines } from './follow-lines.ts';

/** Lines of one version of a file; line 0 is the whole file. The tree is there to follow a rename. */
export interface Anchor extends LineRange {
  tree: string;
  path: string;
  blob: string | null;
}

/** A file as it was shown. `base64` has its exact bytes if it is not UTF-8. */
type ShownText = { text: string; base64?: string | undefined };

const bytesOf = ({ text, base64 }: ShownText) => (base64 ? Buffer.from(base64, 'base64') : Buffer.from(text));

interface NewAnchor extends InWorktree, LineRange {
  file: string;
  drawn?: { tree: string; blob: string | null } | undefined;
  content?: ShownText | undefined;
}

export async function anchorComment(request: NewAnchor): Promise<{ anchor: Anchor; quote: string[] }> {
  const git = await openToLook(request);
  const { start, end } = request;
  const path = relative(git.path, resolve(git.path, request.file));
  const { tree, blob } = request.drawn ?? {
    blob: await store(git, path, request.content ? bytesOf(request.content) : await bytesOnDisk(git, path)),
    tree: (await scan(git)).tree,
  };
  const anchor = { tree, path, blob, start, end };
  if (start === 0 || !blob) return { anchor, quote: [] };
  const text = (await readBlob(git, blob)).toString();
  const lines = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  if (end < start || end > lines.length) {
    throw new UserError(`${visibleText(path)} has no line ${end}: it has ${lines.length}. Give a line within it.`);
  }
  return { anchor, quote: lines.slice(start - 1, end) };
}

/** Where each anchor is in a tree, or else in the files as they are now. */
export async function placeComments(request: InWorktree & { anchors: Anchor[]; tree?: string | undefined }) {
  const git = await openToLook(request);
  const tree = request.tree ?? (await scan(git)).tree;
  const found = await lookUp(
    git,
    request.anchors.map(({ path }) => `${objectId(tree)}:${path}`),
  );
  const placed: (FollowedRange & { path: string })[] = [];
  for (const [index, anchor] of request.anchors.entries()) {
    const { start, end, blob: fromBlob } = anchor;
    const entry = found[index];
    const { path, blob } = entry?.type === 'blob' ? { ...anchor, blob: entry.id } : await elsewhere(git, anchor, tree);
    const [moved] =
      start > 0 && fromBlob && blob && blob !== fromBlob
        ? await followLines({ ...request, fromBlob, toBlob: blob, ranges: [{ start, end }] })
        : [];
    placed.push({ path, ...(moved ?? { start, end, state: blob || start === 0 ? 'unchanged' : 'deleted' }) });
  }
  return placed;
}

/** A file that the tree lacks may be ignored, renamed or gone. */
async function elsewhere(git: Git, anchor: Anchor, tree: string): Promise<{ path: string; blob: string | null }> {
  const { path } = anchor;
  const bytes = await bytesOnDisk(git, path).catch(() => null);
  if (bytes) return { path, blob: await store(git, path, bytes) };
  const renamed = (await changedFiles(git, { from: anchor.tree, to: tree })).find(({ oldPath }) => oldPath === path);
  return { path: renamed?.path ?? path, blob: renamed?.newBlob ?? null };
}

async function bytesOnDisk(git: Git, file: string): Promise<Buffer> {
  const content = await fileContent({ path: git.path, file });
  if (content.kind === 'text') return bytesOf(content);
  throw new UserError(`Cannot comment on ${visibleText(file)}. ${content.note}.`);
}

const store = (git: Git, path: string, input: Buffer): Promise<string> =>
  isolated(git, (scratch) => scratch.text(['hash-object', '-w', '--stdin', `--path=${path}`], { input }));
