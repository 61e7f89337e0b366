import type { FollowedRange, Hunk, LineRange } from '../../protocol/diff.ts';
import { parseHunks } from '../diff/hunks.ts';
import { diffBlobs } from '../diff/patch.ts';
import type { InWorktree } from '../git/runner.ts';
import { openToLook } from '../open.ts';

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
