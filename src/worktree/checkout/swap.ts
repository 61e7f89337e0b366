// Moving files between a checkout and a change's folder. Nothing here overwrites or deletes a file: what is in the way
// is renamed into that folder. It is synchronous, to keep the checkout half changed for as short a time as possible.
import {
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { codeOf, UserError } from '../../store/errors.ts';
import { gitDirectories } from '../git/directories.ts';
import { onDisk, parentsOf } from '../git/raw-path.ts';
import type { Plan } from './journal.ts';
import { folded, listed } from './obstacles.ts';

/** The layers of a change's folder. Each has its files at their paths in the checkout. */
export const [INCOMING, DISPLACED, INTERLOPER] = ['new', 'old', 'saved-'];

const MOST_INTERLOPERS = 20;
/** In a change's folder: a line with the stamp of HEAD, and then one with that of each staged file. */
const STAMPS = '.stamps';

/** It survives a link and a rename, and changes with a save. */
const stampOf = (found: Stats | undefined): string => (found ? `${found.size}@${found.mtimeMs}` : '-');

const foldersOf = (paths: string[]): string[] =>
  [...new Set(paths.flatMap(parentsOf))].map((folder) => folder.slice(0, -1)).sort();

export class Swap {
  private readonly realFolders = new Set<string>();
  private readonly hasCheckpoints: boolean;
  private readonly files: Plan['files'];
  private readonly submodules: NonNullable<Plan['submodules']>;

  constructor(
    private readonly checkout: string,
    private readonly folder: string,
    { files, submodules = [], trees }: Plan,
  ) {
    this.hasCheckpoints = trees !== undefined;
    this.files = files;
    this.submodules = submodules;
  }

  /** Makes every folder that will be needed inside the change's own, while a full disk can still do no harm. */
  prepare(): void {
    for (const [path, before] of this.files) if (before) this.makeFolders(this.in(DISPLACED, path));
    const staged = this.files.map(([path]) => stampOf(this.stat(this.in(INCOMING, path))));
    writeFileSync(this.at(`${this.folder}/${STAMPS}`), [this.headStamp(), ...staged].join('\n'));
  }

  /** Whether the change's folder is still there. `git clean -x` deletes it. */
  hasFolder(): boolean {
    return this.files.length === 0 || this.stamps().length > 0;
  }

  /** Whether there has been no commit, reset or checkout since `prepare`. */
  hasSameHead(): boolean {
    return this.files.length === 0 || this.stamps()[0] === this.headStamp();
  }

  /** All that leaves goes first, since on some disks it has the name of something that comes. */
  forward(): void {
    const leaving = this.files.flatMap(([path, , after]) => (after ? [] : path));
    const coming = this.files.filter(([, , after]) => after);
    for (const path of leaving) this.moveOut(path, DISPLACED);
    this.clearWay(
      leaving,
      coming.map(([path]) => path),
    );
    for (const [path, before] of coming) {
      // With no checkpoint to take it, a file that was saved where none was has to be checked, and to go back.
      if (before || !this.hasCheckpoints) this.moveOut(path, DISPLACED);
      this.moveIn(path, INCOMING);
    }
  }

  /**
   * Takes back any part of `forward`, or of itself. If that `isLate`, the user may have worked on: then only the very
   * files that were placed go, and an old file whose place is taken stays in the change's folder.
   */
  back(isLate: boolean): void {
    const added = this.files.flatMap(([path, , after]) => (after ? path : []));
    const stamps = isLate ? this.stamps().slice(1) : [];
    for (const [index, [path, , after]] of this.files.entries()) {
      const [staged, found] = [this.stat(this.in(INCOMING, path)), this.fileAt(path)];
      if (!after || !found) continue;
      if (staged?.ino === found.ino) unlinkSync(this.at(path));
      else if (!staged && (!isLate || stamps[index] === stampOf(found))) this.moveOut(path, INCOMING);
    }
    const returning = this.files.flatMap(([path]) =>
      this.stat(this.in(DISPLACED, path))?.isDirectory() === false ? path : [],
    );
    this.clearWay(added, returning);
    for (const path of returning) if (!isLate || this.isVacant(path)) this.moveIn(path, DISPLACED);
    this.removeEmptyFolders(this.files.flatMap(([path, before]) => (before ? [] : path)));
  }

  /** Once the change is final. As in git, a folder goes with its last file, and a submodule starts as an empty one. */
  finish(): void {
    const gone = this.submodules.flatMap(([path, comes]) => (comes ? [] : `${path}/.`));
    this.removeEmptyFolders([...gone, ...this.files.flatMap(([path, , after]) => (after ? [] : path))]);
    for (const [path, comes] of this.submodules) if (comes && !this.stat(path)) this.makeFolders(`${path}/.`);
  }

  private stamps(): string[] {
    const file = `${this.folder}/${STAMPS}`;
    return this.fileAt(file) ? readFileSync(this.at(file), 'utf8').split('\n') : [];
  }

  private headStamp(): string {
    const { own } = gitDirectories(this.checkout);
    return ['HEAD', 'logs/HEAD', 'reftable/tables.list']
      .map((name) => stampOf(lstatSync(join(own, name), { throwIfNoEntry: false })))
      .join(' ');
  }

  private isVacant(path: string): boolean {
    this.removeEmptyTree(path);
    return !this.stat(path) && foldersOf([path]).every((folder) => this.isRealFolder(folder) || !this.stat(folder));
  }

  private removeEmptyFolders(paths: string[]): void {
    for (const folder of foldersOf(paths).reverse()) this.removeIfEmpty(folder);
  }

  /** Other empty folders stay for now: a full disk might not let them be made again. */
  private clearWay(gone: string[], coming: string[]): void {
    const needed = new Set(foldersOf(coming));
    const names = new Set([...needed, ...coming].map(folded));
    for (const folder of foldersOf(gone).reverse()) {
      const isRenamed = !needed.has(folder) && names.has(folded(folder));
      if (isRenamed) this.removeEmptyTree(folder);
    }
  }

  private removeEmptyTree(folder: string): void {
    if (!this.isRealFolder(folder)) return;
    for (const name of readdirSync(this.at(folder), 'latin1')) this.removeEmptyTree(`${folder}/${name}`);
    this.removeIfEmpty(folder);
  }

  private removeIfEmpty(folder: string): void {
    try {
      if (this.isRealFolder(folder)) rmdirSync(this.at(folder));
      this.realFolders.delete(folder);
    } catch {
      // It holds something else.
    }
  }

  private moveOut(path: string, layer: string): void {
    if (!this.fileAt(path)) return;
    this.makeFolders(this.in(layer, path));
    try {
      renameSync(this.at(path), this.at(this.in(layer, path)));
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' || this.fileAt(path)) throw error;
    }
  }

  private moveIn(path: string, layer: string): void {
    const source = this.in(layer, path);
    this.makeFolders(path);
    for (let round = 1; !this.place(source, path); round++) {
      const found = this.stat(path);
      if (found?.isDirectory()) this.removeEmptyTree(path);
      else if (!this.stat(this.in(INTERLOPER + round, path))) this.moveOut(path, INTERLOPER + round);
      if (round === MOST_INTERLOPERS)
        throw new UserError(`Something else is, or keeps being put, at ${listed([path])}.`);
    }
  }

  /** False if the name is taken. A link, unlike a rename, fails on a file that was saved there an instant ago. */
  private place(source: string, path: string): boolean {
    try {
      // On macOS, a hard link to a symbolic link is one to its target.
      if (!this.stat(source)?.isSymbolicLink()) {
        linkSync(this.at(source), this.at(path));
        unlinkSync(this.at(source));
        return true;
      }
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      // Some disks have no hard links, and on a full one there may be no room for another name.
      if (!['EPERM', 'ENOTSUP', 'ENOSYS', 'EMLINK', 'ENOSPC'].includes(codeOf(error) ?? '')) throw error;
    }
    if (this.stat(path)) return false;
    renameSync(this.at(source), this.at(path));
    return true;
  }

  private makeFolders(path: string): void {
    for (const folder of foldersOf([path])) {
      if (this.isRealFolder(folder)) continue;
      if (this.stat(folder)) throw new UserError(`${listed([folder])} has to be a folder, and is a file or a link.`);
      mkdirSync(this.at(folder), { recursive: true });
    }
  }

  /** A link in a folder's place leads to somebody else's files. */
  private isRealFolder(folder: string): boolean {
    if (this.realFolders.has(folder)) return true;
    const isReal = this.hasRealParent(folder) && this.stat(folder)?.isDirectory() === true;
    if (isReal) this.realFolders.add(folder);
    return isReal;
  }

  private hasRealParent(path: string): boolean {
    return !path.includes('/') || this.isRealFolder(path.slice(0, path.lastIndexOf('/')));
  }

  private fileAt(path: string) {
    const found = this.hasRealParent(path) ? this.stat(path) : undefined;
    return found?.isDirectory() ? undefined : found;
  }

  private stat(path: string) {
    try {
      return lstatSync(this.at(path), { throwIfNoEntry: false });
    } catch (error) {
      if (codeOf(error) === 'ENOTDIR') return undefined;
      throw error;
    }
  }

  private in(layer: string, path: string): string {
    return `${this.folder}/${layer}/${path}`;
  }

  private at(path: string): Buffer {
    return onDisk(this.checkout, path);
  }
}
