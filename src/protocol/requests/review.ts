import { z } from 'zod';
import {
  type Attempt,
  type BranchCommit,
  CONFLICT_SIDES,
  type Comment,
  type Diff,
  type FilePatch,
  SCOPES,
  type ViewedMark,
} from '../diff.ts';
import type { FileContent } from '../git-facts.ts';
import { flag, objectId, plainText, request, target } from './request.ts';

const path = plainText.min(1).max(4096);
const count = z.int().min(0);
const mode = z.string().regex(/^[0-7]{6}$/);
const commentText = z.string().trim().min(1, 'cannot be empty').max(100_000);
const trees = { from: objectId, to: objectId };
const ignoreWhitespace = flag;

export const diffFile = z.strictObject({
  path,
  /** Set for a rename only. */
  oldPath: path.nullable(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  added: count,
  removed: count,
  binary: z.boolean(),
  oversized: z.boolean(),
  /** Whether it is a lockfile, or is marked `linguist-generated`. */
  generated: z.boolean(),
  /** The blobs and modes are null on the side where the file does not exist. */
  oldBlob: objectId.nullable(),
  newBlob: objectId.nullable(),
  oldMode: mode.nullable(),
  newMode: mode.nullable(),
  /** Why the snapshot left this path out, in words. */
  skipped: z.string().nullable(),
  /** Git holds it as conflicted, in a merge or a rebase that is under way. */
  conflicted: z.literal(true).optional(),
});

const diffLine = z.strictObject({
  kind: z.enum(['context', 'added', 'removed']),
  /** The text has no line feed, but a carriage return stays. */
  text: z.string(),
  oldLine: count.nullable(),
  newLine: count.nullable(),
  noNewline: z.literal(true).optional(),
  /** The part of a conflict that it belongs to. */
  conflict: z.enum(['marker', 'ours', 'base', 'theirs']).optional(),
});

/** The numbers are those of the `@@` line: a side with no lines starts at the line before the change. */
export const hunk = z.strictObject({
  oldStart: count,
  oldLines: count,
  newStart: count,
  newLines: count,
  heading: z.string(),
  lines: z.array(diffLine),
});

/** `worktree` may also be a pane that has none: it then means the main checkout. */
export const reviewRequests = {
  'review.diff': request({
    worktree: target,
    scope: z.enum(SCOPES).default('branch'),
    base: plainText.min(1).optional(),
    /** Another worktree, or two fixed trees, in place of the scope. */
    against: target.optional(),
    range: z.strictObject(trees).optional(),
    ignoreWhitespace,
  }).returns<Diff>(),
  /** The branch scope as of the sidebar's last look: quicker, and perhaps a moment old. Null if it has no files. */
  'review.glance': request({ worktree: target }).returns<Diff | null>(),
  'review.text': request({ worktree: target, ...trees, ignoreWhitespace, binary: z.boolean() }).returns<Buffer>(),
  'review.patches': request({ worktree: target, files: z.array(diffFile).max(64), ignoreWhitespace }).returns<
    FilePatch[]
  >(),
  'review.blob': request({ worktree: target, blob: objectId }).returns<FileContent>(),
  /** The blobs, old and new, of the files whose patch holds the text in any case. */
  'review.search': request({ worktree: target, ...trees, text: z.string() }).returns<string[]>(),
  'review.marks': request({ worktree: target }).returns<ViewedMark[]>(),
  'review.mark': request({ worktree: target, file: diffFile, viewed: z.boolean() }).returns(),
  'review.revert': request({ worktree: target, file: diffFile, hunk: hunk.optional() }).returns(),
  /** Takes a side of the conflict that begins on `line`, or without one, of the whole file. It is undone as a revert is. */
  'review.take': request({
    worktree: target,
    file: diffFile,
    side: z.enum(CONFLICT_SIDES),
    line: count.optional(),
  }).returns(),
  /** Stages a conflicted file, and returns how many are left. */
  'review.resolve': request({ worktree: target, file: diffFile }).returns<number>(),
  'review.commits': request({ worktree: target, base: plainText.min(1).optional() }).returns<BranchCommit[]>(),
  /** Undoes the latest revert, and returns the file's path. */
  'review.undo': request({ worktree: target }).returns<string>(),
  'review.attempts': request({ worktrees: z.array(target).default([]) }).returns<Attempt[]>(),

  /** Placed on the lines of `tree`, or else of the files as they are now. */
  'comment.list': request({ worktree: target, tree: objectId.optional() }).returns<Comment[]>(),
  'comment.add': request({
    worktree: target,
    path,
    line: count,
    endLine: count,
    text: commentText,
    side: z.enum(['old', 'new']).default('new'),
    /** What the numbers refer to: an entry of a diff, or the text that was shown. By default, the file on disk. */
    drawn: z.strictObject({ tree: objectId, blob: objectId.nullable() }).optional(),
    content: z.strictObject({ text: z.string(), base64: z.string().optional() }).optional(),
  }).returns<Comment>(),
  'comment.edit': request({ worktree: target, id: count, text: commentText }).returns(),
  'comment.delete': request({ worktree: target, ids: z.array(count) }).returns(),
  'comment.send': request({ worktree: target }).returns<{ pane: string; count: number }>(),

  /** There is no content if the file still has the `stamp` given. */
  'file.read': request({ worktree: target, path, stamp: z.string().optional() }).returns<{
    stamp?: string;
    content?: FileContent;
  }>(),
  /** A piece of a readable file within the worktree, exactly as it is. It is empty at the end of the file. */
  'file.bytes': request({ worktree: target, path, offset: z.int().min(0) }).returns<Buffer>(),
  'file.list': request({ worktree: target }).returns<{ files: string[]; truncated: boolean }>(),
  /** For each word seen in a pane, the file that it names, or null. */
  'file.recognise': request({ pane: target, words: z.array(path).max(2000) }).returns<(string | null)[]>(),
};
