// Keeps the store's record of each worktree in step with the state folder's.

import { gitDirectories } from '../../../worktree/git/directories.ts';
import type { Remains } from '../../../worktree/removal/secure.ts';
import { isLinked } from '../../../worktree/store/links.ts';
import { markUsedHere } from '../../../worktree/store/machines.ts';
import { readRecord, type WorktreeRecord, writeRecord } from '../../../worktree/store/records.ts';
import { log } from '../../core/log.ts';
import type { Project } from '../../core/projects/project.ts';
import { keyOf, type SavedWorktree } from '../../core/projects/saved-project.ts';

const MARK_EVERY_MS = 12 * 60 * 60 * 1000;

type Entry = Omit<WorktreeRecord, 'common'>;

function entryOf({ name, path, branch, base, external = false, program }: SavedWorktree): Entry {
  return { name, path, branch, base, external, sandboxed: !!program.sandbox || program.sandboxBranch !== undefined };
}

export class RecordMirror {
  private written = { root: '', entries: new Map<string, Entry>() };
  private latest = Promise.resolve();
  private failing = false;
  private markedAt = 0;

  constructor(
    private readonly project: Project,
    private readonly removed: () => { at: number; worktree: SavedWorktree; remains: Remains }[],
  ) {}

  /** Never rejects. What could not be written is tried again by the next call. */
  update(): Promise<void> {
    this.latest = this.latest
      .then(() => this.write())
      .catch((error) => {
        if (!this.failing) log(`Could not record the worktrees of ${this.project.root} in its store: ${error}`);
        this.failing = true;
      });
    return this.latest;
  }

  private async write(): Promise<void> {
    const { root, isRepository, worktrees } = this.project;
    if (!isRepository) return;
    const entries = new Map(worktrees.map((worktree) => [keyOf(worktree), entryOf(worktree.saved())]));
    const listed = new Set(entries.keys());
    for (const { at, worktree, remains } of this.removed()) {
      const { gitName, head, branch, tree } = remains;
      entries.set(keyOf(worktree), { ...entryOf(worktree), branch, removal: { at, gitName, head, tree } });
    }
    const before = this.written;
    const changed = [...new Set([...before.entries.keys(), ...entries.keys()])].filter(
      (key) => root !== before.root || JSON.stringify(entries.get(key)) !== JSON.stringify(before.entries.get(key)),
    );
    for (const key of changed) {
      const { common, store } = gitDirectories(root);
      const [entry, stored] = [entries.get(key), await readRecord(store, key)];
      const wasRemoved = !listed.has(key) && (before.entries.get(key) ?? entry)?.removal;
      // A host with another state folder has restored it.
      if (wasRemoved && stored && !stored.removal && isLinked(common, stored.path)) continue;
      // Such a host has removed it, and the record is all that tells how to bring it back.
      if (!wasRemoved && !entry?.removal && stored?.removal && !isLinked(common, entry?.path ?? stored.path)) continue;
      if (entry) await writeRecord(store, key, { ...entry, common });
      else if (stored) await writeRecord(store, key, { ...stored, forgottenAt: Date.now() });
    }
    this.written = { root, entries };
    if (worktrees.length > 0 && Date.now() - this.markedAt > MARK_EVERY_MS) {
      await markUsedHere(gitDirectories(root).store);
      this.markedAt = Date.now();
    }
    this.failing = false;
  }
}
