import { diffFiles, diffText, searchDiff } from './diff/files.ts';
import { filePatches } from './diff/patch.ts';
import { branchStart, resolveRange, summarise } from './diff/range.ts';
import { snapshotInTurn } from './diff/scan.ts';
import { listFiles } from './files/list.ts';
import { blobContent, fileBytes, fileContent, fileIfChanged, locateFile } from './files/read.ts';
import { recognisePaths } from './files/recognise.ts';
import { repositoryPrograms } from './git/trust.ts';
import { createWorktree } from './lifecycle/create.ts';
import { discardNewWorktree } from './lifecycle/discard.ts';
import { listWorktrees } from './lifecycle/list.ts';
import { dropObjects, keepObjects, openStore } from './open.ts';
import { findProject, listBranches } from './project.ts';
import { anchorComment, placeComments } from './review/anchors.ts';
import { followLines } from './review/follow-lines.ts';
import { revert, undoRevert } from './review/revert.ts';
import { unseenTree } from './review/unseen.ts';
import { snapshot } from './snapshot/snapshot.ts';
import { findWorktrees, keysIn, latestFilesOn, reviewRecords } from './store/find.ts';
import { followWorktrees } from './store/links.ts';

/** What the worker does for the host. Each takes one plain object, returns plain data, and may throw a UserError. */
export const jobs = {
  findProject,
  listBranches,
  repositoryPrograms,
  createWorktree,
  discardNewWorktree,
  listWorktrees,
  summarise,
  snapshot,
  snapshotInTurn,
  resolveRange,
  diffFiles,
  filePatches,
  searchDiff,
  branchStart,
  diffText,
  unseenTree,
  findWorktrees,
  followWorktrees,
  keysIn,
  latestFilesOn,
  reviewRecords,
  openStore,
  keepObjects,
  dropObjects,
  followLines,
  revert,
  undoRevert,
  listFiles,
  fileContent,
  blobContent,
  fileIfChanged,
  fileBytes,
  locateFile,
  recognisePaths,
  anchorComment,
  placeComments,
};
