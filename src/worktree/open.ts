// The two ways in which a job gets at snapshots. Neither writes an object to the repository.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../store/errors.ts';
import { recoverChanges } from './checkout/recover.ts';
import { gitDirectories } from './git/directories.ts';
import { Git, type InProject, type InWorktree } from './git/runner.ts';
import { notices } from './notices.ts';
import { borrowObjects } from './store/borrow.ts';
import { drop, keep } from './store/keep.ts';
import { maintainSoon } from './store/maintain.ts';
import { migrateRefs } from './store/migrate.ts';
import { removeStaleScratch, writingToScratch } from './store/scratch.ts';
import { prepareStore, writingToStore } from './store/store.ts';

/** By store, what this process does once before it uses it. */
const started = new Map<string, Promise<void>>();

async function open(where: InWorktree): Promise<Git> {
  const git = await Git.open(where);
  const store = git.directories.store;
  if (!existsSync(join(store, 'HEAD'))) started.delete(store);
  prepareStore(git);
  const start = async () => {
    removeStaleScratch(git);
    await borrowObjects(git);
    await migrateRefs(writingToStore(git.uncancellable()));
    maintainSoon(git);
  };
  const starting = started.get(store) ?? start();
  started.set(store, starting);
  await starting.catch((error) => {
    started.delete(store);
    throw error;
  });
  await recoverChanges(where, store);
  return git;
}

/** For a job that only looks. What it writes goes to a scratch folder, and lasts a short while. */
export const openToLook = async (where: InWorktree): Promise<Git> => writingToScratch(await open(where));

/** For a job that saves or changes something. What it writes goes to the store. */
export async function openToSave(where: InWorktree): Promise<Git> {
  const git = await open(where);
  // Git does not write an object that the repository has, even one that it is about to prune.
  await borrowObjects(git);
  return writingToStore(git);
}

export interface Previewable {
  /** The plan is only to be shown. */
  preview?: boolean;
}

export const openToPlan = (where: InWorktree & Previewable): Promise<Git> =>
  (where.preview ? openToLook : openToSave)(where);

/** Brings a project's store up to date, if it has one or ever saved anything, and finishes what a kill cut short. */
export async function openStore(request: InProject): Promise<void> {
  const where = { ...request, path: request.root };
  const isUsed = async () => (await (await Git.open(where)).text(['for-each-ref', '--count=1', 'refs/canopy'])) !== '';
  if (!existsSync(gitDirectories(request.root).store) && !(await isUsed())) return;
  await open(where).catch((error) => notices.emit('warning', messageOf(error)));
}

export async function keepObjects(request: InProject & { name: string; objects: string[] }): Promise<void> {
  await keep(await openToLook({ ...request, path: request.root }), request.name, request.objects);
}

export async function dropObjects(request: InProject & { name: string }): Promise<void> {
  await drop(await open({ ...request, path: request.root }), request.name);
}
