// The model: which saves must still exist.
import { eventually } from '../../support/eventually.js';
import { savesInBranches, savesInTrees, savesOnDisk } from './look.js';

/** A folder that canopy has named to the user, as the place of files that it could not put anywhere else. */
const NAMED_FOLDER = /\/[^\s"]*\/\.canopy-\w+/g;

export class Ledger {
  /** By save, the worktrees that may have it. While one of them is removed, the save is looked for once it is back. */
  #owed = new Map();
  /** By worktree, the saves in its checkpoints. Those are owed for good, whatever is overwritten on disk. */
  #checkpointed = new Map();
  #namedFolders = new Set();

  constructor(repo, driver) {
    this.repo = repo;
    this.driver = driver;
  }

  owe(saves, worktree) {
    for (const save of saves) this.#owed.set(save, (this.#owed.get(save) ?? new Set()).add(worktree));
  }

  /** The user has overwritten or discarded these. */
  release(saves) {
    const kept = new Set([...this.#checkpointed.values()].flat());
    for (const save of saves) if (!kept.has(save)) this.#owed.delete(save);
  }

  told(text) {
    for (const folder of text.match(NAMED_FOLDER) ?? []) this.#namedFolders.add(folder);
  }

  /** Fails unless every save is on disk, in a branch or in a checkpoint. Only the named worktrees' are read anew. */
  async expectNothingLost(names) {
    let lost;
    // After a kill or a full disk, canopy may take some seconds to put a displaced file into a checkpoint.
    await eventually(
      async () => {
        lost = await this.#missing(names);
        return lost.length === 0;
      },
      () => (lost ? `Lost: ${lost.map((save) => `save ${save}`).join(', ')}` : 'The saves cannot be looked for.'),
    );
  }

  async #missing(names) {
    const { repo, driver } = this;
    const found = new Set([repo.root, ...this.#namedFolders].flatMap(savesOnDisk));
    for (const { name, path } of await driver.ask('worktree.list')) {
      if (names.includes(name) || !this.#checkpointed.has(name)) {
        const trees = (await driver.ask('checkpoint.list', { worktree: name })).map(({ tree }) => tree);
        this.#checkpointed.set(name, [...new Set(savesInTrees(repo, [...new Set(trees)]))]);
      }
      const saves = [...savesOnDisk(path), ...this.#checkpointed.get(name)];
      this.owe(saves, name);
      for (const save of saves) found.add(save);
    }
    const elsewhere = [...this.#owed].filter(([save]) => !found.has(save));
    if (elsewhere.length === 0) return [];
    const committed = new Set(savesInBranches(repo));
    const removed = await driver.ask('worktree.removed');
    return elsewhere.flatMap(([save, places]) =>
      committed.has(save) || removed.some(({ name }) => places.has(name)) ? [] : save,
    );
  }
}
