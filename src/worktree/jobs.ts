// What the worker does for the host's core. Each job takes one plain object and returns plain data.

export { branchCommits } from './diff/commits.ts';
export { diffFiles, diffText, searchDiff } from './diff/files.ts';
export { linesChanged } from './diff/line-counts.ts';
export { filePatches } from './diff/patch.ts';
export { branchStart, resolveRange, summarise } from './diff/range.ts';
export { listFiles, recognisePaths } from './files/list.ts';
export { blobContent, fileBytes, fileContent, fileIfChanged, locateFile } from './files/read.ts';
export { repositoryPrograms } from './git/trust.ts';
export { createWorktree } from './lifecycle/create.ts';
export { discardNewWorktree } from './lifecycle/discard.ts';
export { listWorktrees } from './lifecycle/list.ts';
export { dropObjects, keepObjects, openStore } from './open.ts';
export { findProject, listBranches } from './project.ts';
export { followsFork } from './remote/forks.ts';
export { anchorComment, followLines, placeComments } from './review/anchors.ts';
export { revert, undoRevert } from './review/revert.ts';
export { markResolved } from './review/unmerged.ts';
export { unseenTree } from './review/unseen.ts';
export { exchangeWithSandbox } from './sandbox/exchange.ts';
export { prepareSandbox } from './sandbox/prepare.ts';
export { backdateSnapshot } from './snapshot/backdate.ts';
export { snapshot } from './snapshot/snapshot.ts';
export { findWorktrees, keysIn, latestFilesOn, reviewRecords } from './store/find.ts';
export { followWorktrees } from './store/links.ts';
