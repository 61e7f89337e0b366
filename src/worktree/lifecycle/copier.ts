import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readlink, stat, symlink, utimes, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { codeOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { fromRaw, onDisk, parentsOf, toRaw } from '../git/raw-path.ts';
import { relocated } from './virtual-environment.ts';

const PACKAGES = /(^|\/)node_modules\//;
const BUILD_OUTPUT = /(^|\/)(dist|_?build|target|out)(\/|$)/;

const bytes = (raw: string): Buffer => Buffer.from(raw, 'latin1');
const isThere = async (path: Buffer): Promise<boolean> => (await lstat(path).catch(() => null)) !== null;

/** Copies from the user's checkout to a worktree. Its paths are raw, and relative to the top of either. */
export class Copier {
  private readonly arriving: Set<string>;
  private readonly arrivingFolders: Set<string>;
  private readonly made = new Set<string>();

  /** `paths` are all that is going to be copied. */
  constructor(
    private readonly from: string,
    private readonly to: string,
    paths: string[],
  ) {
    this.arriving = new Set(paths);
    this.arrivingFolders = new Set(paths.flatMap(parentsOf));
  }

  async copy(raw: string): Promise<void> {
    try {
      for (const parent of parentsOf(raw)) await this.makeFolder(parent);
      await this.copyEntry(raw);
    } catch (error) {
      throw new UserError(
        `Cannot copy ${visibleText(fromRaw(raw))} (${codeOf(error)}). Check its permissions and the disk, or take it out of .worktreeinclude.`,
      );
    }
  }

  /** A private folder stays private. */
  private async makeFolder(raw: string): Promise<void> {
    if (this.made.has(raw)) return;
    this.made.add(raw);
    if (await isThere(onDisk(this.to, raw))) return;
    await mkdir(onDisk(this.to, raw), { mode: (await stat(onDisk(this.from, raw))).mode | 0o700 });
  }

  private async copyEntry(raw: string): Promise<void> {
    const [from, to] = [onDisk(this.from, raw), onDisk(this.to, raw)];
    const found = await lstat(from);
    if (found.isFile()) {
      const content = await relocated(this.from, this.to, raw, found.size);
      if (content) await writeFile(to, content, { flag: 'wx', mode: found.mode });
      else await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      // Build tools go by a file's time, and so does removal when it looks for edits among packages.
      return utimes(to, found.atimeMs / 1000, found.mtimeMs / 1000);
    }
    if (found.isSymbolicLink()) return symlink(bytes(await this.linkTarget(raw)), to);
    // A pipe or a socket, such as the `.env` that a password manager serves, is of use only as the original.
    if (!found.isDirectory()) return symlink(from, to);
    await this.makeFolder(raw);
    for (const name of await readdir(from, 'latin1')) await this.copyEntry(`${raw}/${name}`);
  }

  /** A link leads to the worktree's own version of its target if there is one, and otherwise to where it did. */
  private async linkTarget(raw: string): Promise<string> {
    const written = await readlink(onDisk(this.from, raw), 'latin1');
    const top = toRaw(this.from);
    const target = resolve(top, dirname(raw), written);
    const inside = relative(top, target);
    if (`${inside}/`.startsWith('../')) return isAbsolute(written) ? written : target;
    const isOwn =
      // These lead to code, which the worktree has to build for itself.
      PACKAGES.test(raw) ||
      BUILD_OUTPUT.test(inside) ||
      this.arrivingFolders.has(`${inside}/`) ||
      parentsOf(`${inside}/.`).some((step) => this.arriving.has(step.slice(0, -1))) ||
      (await isThere(onDisk(this.to, inside))) ||
      // What is not in the checkout either is yet to be built.
      !(await isThere(bytes(target)));
    if (!isOwn) return target;
    const leavesOnTheWay = isAbsolute(written) || join(dirname(raw), written).startsWith('../');
    return leavesOnTheWay ? relative(dirname(join(top, raw)), target) || '.' : written;
  }
}
