// What a comment was written about, and where that is now.
import { relative, resolve } from 'node:path';
import type { FollowedRange, Hunk, LineRange } from '../../protocol/diff.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { changedFiles } from '../diff/files.ts';
import { parseHunks } from '../diff/hunks.ts';
import { diffBlobs } from '../diff/patch.ts';
import { fileContent } from '../files/read.ts';
import { isolated } from '../git/isolation.ts';
import { lookUp, objectId, readBlob } from '../git/objects.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { openToLook } from '../open.ts';
import { scan } from '../snapshot/snapshot.ts';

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

interface Request extends InWorktree {
  fromBlob: string;
  toBlob: string;
  ranges: LineRange[];
}

/** Where each range of one blob's lines is in another. */
export async function followLines(request: Request): Promise<FollowedRange[]> {
  const git = await openToLook(request);
  // One line of context, only so that an emptied end of file can be told from a gap in the middle.
  const hunks = parseHunks((await diffBlobs(git, request.fromBlob, request.toBlob, { context: 1 })).toString());
  const edits = hunks.flatMap(editsIn);
  return request.ranges.map((range) => follow(range, edits));
}

/** Old lines from `oldStart` up to, not including, `oldEnd` became the new lines given likewise. */
interface Edit {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
  endsFile: boolean;
}

function editsIn(hunk: Hunk): Edit[] {
  const edits: Edit[] = [];
  let oldLine = Math.max(hunk.oldStart, 1);
  let newLine = Math.max(hunk.newStart, 1);
  let open: Edit | undefined;
  for (const { kind } of hunk.lines) {
    if (kind === 'context') {
      if (open) open.endsFile = false;
      open = undefined;
    } else if (!open) {
      open = { oldStart: oldLine, oldEnd: oldLine, newStart: newLine, newEnd: newLine, endsFile: true };
      edits.push(open);
    }
    if (kind !== 'added') oldLine++;
    if (kind !== 'removed') newLine++;
    if (open) Object.assign(open, { oldEnd: oldLine, newEnd: newLine });
  }
  return edits;
}

function follow(range: LineRange, edits: Edit[]): FollowedRange {
  const { start } = place(range.start, edits);
  const { end } = place(range.end, edits);
  const touching = edits.find((edit) => edit.oldStart <= range.end && edit.oldEnd > range.start);
  if (start <= end) return { start, end, state: touching ? 'edited' : 'unchanged' };
  const line = Math.max(touching?.endsFile ? end : start, 1);
  return { start: line, end: line, state: 'deleted' };
}

/** The new lines that stand for an old one; none (`end` before `start`) if it was deleted. */
function place(line: number, edits: Edit[]): LineRange {
  const edit = edits.findLast(({ oldStart }) => oldStart <= line);
  if (!edit) return { start: line, end: line };
  const lineForLine = edit.oldEnd - edit.oldStart === edit.newEnd - edit.newStart;
  if (line < edit.oldEnd && !lineForLine) return { start: edit.newStart, end: edit.newEnd - 1 };
  const moved = line + edit.newEnd - edit.oldEnd;
  return { start: moved, end: moved };
}
