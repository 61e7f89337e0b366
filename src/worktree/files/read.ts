import { constants } from 'node:fs';
import { open, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { FileContent } from '../../protocol/git-facts.ts';
import { visibleText } from '../../protocol/visible-text.ts';
import { codeOf, Refusal } from '../../store/refusal.ts';
import { lookUp, objectId, readBlob } from '../git/objects.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { describeContent, LARGEST_TEXT, SNIFFED_BYTES, tooLarge } from './content.ts';

const PATIENCE_MS = 2500;
const MOST_LINKS = 40;

export async function blobContent(request: InWorktree & { blob: string }): Promise<FileContent> {
  const git = await Git.open(request);
  const [blob] = await lookUp(git, [objectId(request.blob)]);
  if (blob?.type !== 'blob') return { kind: 'missing', note: 'This version is no longer in the repository' };
  return blob.size > LARGEST_TEXT ? tooLarge(blob.size) : describeContent(await readBlob(git, blob.id), blob.size);
}

/** A file as it is on disk now; `file` is relative to `path`, or absolute. Needs no repository. */
export async function fileContent({ path, file }: { path: string; file: string }): Promise<FileContent> {
  let timer: NodeJS.Timeout | undefined;
  const patience = new Promise<FileContent>((settle) => {
    const note = `Worktree unavailable: no answer in ${PATIENCE_MS / 1000} s`;
    timer = setTimeout(settle, PATIENCE_MS, { kind: 'unavailable', note });
  });
  return Promise.race([readWithin(path, file), patience]).finally(() => clearTimeout(timer));
}

async function readWithin(worktree: string, file: string): Promise<FileContent> {
  const top = await realpath(worktree).catch(() => null);
  if (top === null) return { kind: 'unavailable', note: 'Worktree unavailable: its directory is gone' };
  const target = await destination(resolve(top, file));
  if (!join(target, '/').startsWith(join(top, '/'))) {
    throw new Refusal(`${visibleText(file)} leads outside the worktree. Only files within it are shown.`);
  }
  try {
    return await readRegularFile(target);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return { kind: 'missing', note: 'No such file in this worktree' };
    return { kind: 'unreadable', note: `Unreadable: ${code === 'EACCES' ? 'permission denied' : code}` };
  }
}

/** As `realpath`, but also for a path that does not exist: the answer must not reveal what exists outside. */
async function destination(path: string, linksLeft = MOST_LINKS): Promise<string> {
  const real = await realpath(path).catch(() => null);
  if (real !== null) return real;
  const parent = await destination(dirname(path), linksLeft);
  const link = linksLeft > 0 && (await readlink(join(parent, basename(path))).catch(() => null));
  return link ? destination(resolve(parent, link), linksLeft - 1) : join(parent, basename(path));
}

async function readRegularFile(file: string): Promise<FileContent> {
  const stats = await stat(file);
  if (!stats.isFile()) {
    return { kind: 'unreadable', note: `Unreadable: ${stats.isDirectory() ? 'a directory' : 'not a regular file'}` };
  }
  // The flags matter if a link or a FIFO has taken the file's place since it was checked.
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { size } = await handle.stat();
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(size > LARGEST_TEXT ? SNIFFED_BYTES : size));
    return describeContent(buffer.subarray(0, bytesRead), size);
  } finally {
    await handle.close();
  }
}
