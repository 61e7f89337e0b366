import { isUtf8 } from 'node:buffer';
import { constants, type Stats } from 'node:fs';
import { access, open, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { filetypeinfo } from 'magic-bytes.js';
import type { FileContent } from '../../protocol/git-facts.ts';
import { codeOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { formatSize } from '../../text/words.ts';
import { lookUp, objectId, readBlob } from '../git/objects.ts';
import type { InWorktree } from '../git/runner.ts';
import { openToLook } from '../open.ts';

const PATIENCE_MS = 2500;
const MOST_LINKS = 40;
const COARSEST_CLOCK_MS = 2000;
const PIECE_BYTES = 4 * 1024 * 1024;
/** The flags matter if a link or a FIFO has taken a file's place since it was checked. */
const READ_REGULAR_FILE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

const LARGEST_TEXT = 8 * 2 ** 20;
/** As far as git looks for a NUL. */
const SNIFFED_BYTES = 8000;

/** Names a binary file by its first bytes, as in "PNG image". Guesses without a media type are too loose to show. */
function typeOf(start: Buffer): string {
  const { typename, mime = '' } = filetypeinfo(start).find((guess) => guess.mime) ?? {};
  if (!typename) return 'data';
  if (mime.includes('UTF-16')) return 'UTF-16 text';
  return `${typename.toUpperCase()} ${/^(image|audio|video|font)\b/.exec(mime)?.[0] ?? 'data'}`;
}

/** `bytes` is the whole file, or its beginning if `size` is over the cap. */
function describeContent(bytes: Buffer, size: number): FileContent {
  const start = bytes.subarray(0, SNIFFED_BYTES);
  if (start.includes(0)) {
    const type = typeOf(start);
    return { kind: 'binary', size, type, note: `Binary file: ${type}, ${formatSize(size)}` };
  }
  if (size > LARGEST_TEXT) return tooLarge(size);
  const content = { kind: 'text' as const, text: bytes.toString(), size: bytes.length };
  return isUtf8(bytes)
    ? { ...content, encoding: 'utf8' }
    : { ...content, encoding: 'unknown', base64: bytes.toString('base64') };
}

const tooLarge = (size: number): FileContent => ({
  kind: 'too-large',
  size,
  note: `Too large to show: ${formatSize(size)}, and the limit is ${formatSize(LARGEST_TEXT)}`,
});

export async function blobContent(request: InWorktree & { blob: string }): Promise<FileContent> {
  const git = await openToLook(request);
  const [blob] = await lookUp(git, [objectId(request.blob)]);
  if (blob?.type !== 'blob') return { kind: 'missing', note: 'This version is no longer in the repository' };
  return blob.size > LARGEST_TEXT ? tooLarge(blob.size) : describeContent(await readBlob(git, blob.id), blob.size);
}

/** `file` is relative to `path`, or absolute. No repository is needed. */
interface FileRequest {
  path: string;
  file: string;
}

type Trouble = Extract<FileContent, { kind: 'missing' | 'unreadable' | 'unavailable' }>;

/** A file as it is on disk now. */
export const fileContent = (request: FileRequest): Promise<FileContent> => withFile(request, readRegularFile);

/** Leaves the content out if the file still has the stamp that an earlier call returned. */
export async function fileIfChanged(request: FileRequest & { stamp?: string | undefined }) {
  const found = await withFile(request, async (target, { ino, size, mtimeMs, ctimeMs }) => {
    // A second write within one tick of the file system's clock would leave the same times.
    const stamp = Date.now() - ctimeMs < COARSEST_CLOCK_MS ? undefined : [ino, size, mtimeMs, ctimeMs].join();
    return stamp && stamp === request.stamp ? { stamp } : { stamp, content: await readRegularFile(target) };
  });
  return 'kind' in found ? { content: found } : found;
}

/** The real path of a file that can be read. */
export async function locateFile(request: FileRequest): Promise<string> {
  const found = await withFile(request, (target) => access(target, constants.R_OK).then(() => target));
  if (typeof found === 'string') return found;
  throw new UserError(`${visibleText(request.file)}: ${found.note}.`);
}

/** The piece of a file that begins at `offset`. */
export async function fileBytes(request: FileRequest & { offset: number }): Promise<Buffer> {
  const handle = await open(await locateFile(request), READ_REGULAR_FILE);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(PIECE_BYTES), 0, PIECE_BYTES, request.offset);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

type Use<Result> = (target: string, stats: Stats) => Promise<Result>;

function withFile<Result>(request: FileRequest, use: Use<Result>): Promise<Result | Trouble> {
  let timer: NodeJS.Timeout | undefined;
  const patience = new Promise<Trouble>((settle) => {
    const note = `Worktree unavailable: no answer in ${PATIENCE_MS / 1000} s`;
    timer = setTimeout(settle, PATIENCE_MS, { kind: 'unavailable', note });
  });
  return Promise.race([within(request, use), patience]).finally(() => clearTimeout(timer));
}

async function within<Result>({ path, file }: FileRequest, use: Use<Result>): Promise<Result | Trouble> {
  const top = await realpath(path).catch(() => null);
  if (top === null) return { kind: 'unavailable', note: 'Worktree unavailable: its directory is gone' };
  const target = await destination(resolve(top, file));
  if (!join(target, '/').startsWith(join(top, '/'))) {
    throw new UserError(`${visibleText(file)} leads outside the worktree. Only files within it are shown.`);
  }
  try {
    const stats = await stat(target);
    if (stats.isFile()) return await use(target, stats);
    return { kind: 'unreadable', note: `Unreadable: ${stats.isDirectory() ? 'a directory' : 'not a regular file'}` };
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR')
      return { kind: 'missing', note: 'Missing: no such file in this worktree' };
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
  const handle = await open(file, READ_REGULAR_FILE);
  try {
    const { size } = await handle.stat();
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(size > LARGEST_TEXT ? SNIFFED_BYTES : size));
    return describeContent(buffer.subarray(0, bytesRead), size);
  } finally {
    await handle.close();
  }
}
