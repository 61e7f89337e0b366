import type { ConflictedFile, ConflictHunk } from '../../protocol/merging.ts';
import { lookUp, objectId, readBlob } from '../git/objects.ts';
import type { InProject } from '../git/runner.ts';
import { openToLook } from '../open.ts';

const LARGEST_FILE = 4 * 2 ** 20;
const MOST_FILES = 100;

function hunksIn(text: string): ConflictHunk[] {
  const hunks: ConflictHunk[] = [];
  let open: { hunk: ConflictHunk; side: string[] } | undefined;
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    // Git's own markers are labelled with a commit id, which tells them from a file's text.
    if (/^<{7,} [0-9a-f]{40}/.test(line)) {
      const hunk = { line: index + 1, a: [], b: [] };
      hunks.push(hunk);
      open = { hunk, side: hunk.a };
    } else if (/^>{7,} [0-9a-f]{40}/.test(line)) open = undefined;
    else if (open && open.side === open.hunk.a && /^={7,}$/.test(line)) open.side = open.hunk.b;
    else open?.side.push(line);
  }
  return hunks;
}

/** The conflicting parts of files in an attempted merge. */
export async function conflictHunks(request: InProject & { tree: string; files: string[] }): Promise<ConflictedFile[]> {
  const git = await openToLook({ ...request, path: request.root });
  const blobs = await lookUp(
    git,
    request.files.slice(0, MOST_FILES).map((path) => `${objectId(request.tree)}:${path}`),
  );
  const files: ConflictedFile[] = [];
  for (const [index, path] of request.files.entries()) {
    const blob = blobs[index];
    const readable = blob?.type === 'blob' && blob.size <= LARGEST_FILE;
    files.push({ path, hunks: readable ? hunksIn((await readBlob(git, blob.id)).toString()) : [] });
  }
  return files;
}
