// Brings a worktree and its sandbox's git directory into step. Each thing is compared with what both had when they last
// agreed, and each write names the value that it replaces, so either side may go on working meanwhile.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { gitDirectories } from '../git/directories.ts';
import { withMutex } from '../git/mutex.ts';
import { lookUp } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { notices } from '../notices.ts';
import { stampOf } from './changes.ts';
import { type Agreed, readAgreed, type SandboxFolder, sandboxFolder, writeAgreed } from './folder.ts';
import {
  blobsAt,
  copyEntries,
  differing,
  type Entries,
  parseEntries,
  readAgreedEntries,
  takeEntries,
  writeAgreedEntries,
} from './index-entries.ts';
import { type Confiner, Inside } from './inside.ts';
import { lendObjects, receiveObjects } from './objects.ts';
import { readInside, readOutside, type Side } from './sides.ts';
import { guardSubmodules } from './submodules.ts';

const MOST_ROUNDS = 3;

const shortName = (ref: string) => visibleText(ref.replace(/^refs\/heads\//, ''));

/** One of the two gits was in the way. Its finishing prompts the next exchange. */
const isBusy = (error: unknown) => /\.lock'?: File exists|but expected|cannot lock references/.test(messageOf(error));

class Exchange {
  constructor(
    private readonly git: Git,
    private readonly inside: Inside,
    private readonly folder: SandboxFolder,
    private readonly agreed: Agreed,
    private readonly outer: Side,
    private readonly inner: Awaited<ReturnType<typeof readInside>>,
  ) {}

  async run(): Promise<void> {
    const { agreed, outer, inner } = this;
    // The commits made so far belong to the branch that the worktree was on.
    await this.settleBranch();
    await this.showRefs();
    if (outer.head !== agreed.head) await this.followHead();
    const isTogether = inner.head === outer.head;
    agreed.obstacle = this.obstacle();
    agreed.onlyInside = Object.entries(inner.refs).flatMap(([ref, id]) =>
      /^refs\/(heads\/|stash$)/.test(ref) && id !== agreed.refs[ref] ? ref : [],
    );
    if (!isTogether) return;
    await this.settleIndex();
    await this.settleMerge();
  }

  private get pinned(): string[] {
    return this.agreed.pins.map(({ path }) => toRaw(path));
  }

  private obstacle(): string | undefined {
    const { agreed, outer, inner } = this;
    if (inner.operation) return `${inner.operation} is unfinished`;
    if (inner.head !== outer.head) return `git is on ${shortName(inner.head)}, and not on ${shortName(outer.head)}`;
    if (inner.refs[inner.head] === outer.refs[inner.head]) return undefined;
    return `${shortName(inner.head)} has other commits than outside, and only ${shortName(agreed.branch)} comes back`;
  }

  /** Whether the worktree has left its branch, and another checkout has taken that. */
  private async hasLostBranch(): Promise<boolean> {
    const { git, agreed, outer } = this;
    if (outer.head === agreed.branch) return false;
    return (await allWorktrees(git)).some(({ branch }) => `refs/heads/${branch}` === agreed.branch);
  }

  private receive(wanted: string[]): Promise<void> {
    return receiveObjects(this.git, this.inside, wanted, Object.values(this.outer.refs));
  }

  private async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.git.textOrNull(['merge-base', '--is-ancestor', older, newer])) !== null;
  }

  private async settleBranch(): Promise<void> {
    const { git, agreed, outer, inner } = this;
    const { branch } = agreed;
    const [before, ours, theirs] = [agreed.refs[branch], outer.refs[branch], inner.refs[branch]];
    if (!ours || (await this.hasLostBranch())) return;
    let tip = ours;
    if (theirs && theirs !== ours && theirs !== before) {
      await this.receive([theirs]);
      if (ours === before || (await this.isAncestor(ours, theirs))) tip = theirs;
      else if (!(await this.isAncestor(theirs, ours))) await this.setAside(theirs);
    }
    if (tip !== ours) {
      await git.text(['update-ref', '--create-reflog', '-m', 'canopy: from the sandbox', branch, tip, ours]);
      if (outer.head === branch && inner.head !== branch) await this.stageCommitted(ours, tip);
    }
    if (tip !== theirs)
      await this.inside.bytes(['update-ref', '-m', 'canopy: from outside', branch, tip, theirs ?? '']);
    agreed.refs[branch] = outer.refs[branch] = inner.refs[branch] = tip;
  }

  /** The index inside is another branch's by now, so the one outside follows the commits alone. */
  private async stageCommitted(from: string, to: string): Promise<void> {
    const treeOf = async (commit: string): Promise<Entries> => {
      const records = await this.git.records(['ls-tree', '-r', '-z', commit]);
      return parseEntries(records.map((record) => record.replace(/^(\d+) \w+ (\w+)/, 'H $1 $2 0')).join('\0'));
    };
    const [before, after] = [await treeOf(from), await treeOf(to)];
    await takeEntries(this.git, after, differing(before, after), to.length, this.pinned);
    await writeAgreedEntries(this.folder, (await readOutside(this.git)).entries);
  }

  /** Both sides have committed. They share their files, so the sandbox's changes stay there, as uncommitted ones. */
  private async setAside(commit: string): Promise<void> {
    const { branch } = this.agreed;
    const ref = `${branch}-sandbox-${commit.slice(0, 8)}`;
    if (this.outer.refs[ref] === commit) return;
    await this.git.text(['update-ref', '-m', 'canopy: from the sandbox', ref, commit, '']);
    this.outer.refs[ref] = commit;
    notices.emit(
      'warning',
      `${shortName(branch)} moved both inside its sandbox and outside. The sandbox's commits are on ${shortName(ref)}, and their changes are still in the files.`,
    );
  }

  /** Every other ref goes one way. A branch that the sandbox has moved or checked out is left alone. */
  private async showRefs(): Promise<void> {
    const { agreed, outer, inner } = this;
    const note = (ref: string) => {
      const id = outer.refs[ref];
      for (const refs of [agreed.refs, inner.refs]) {
        if (id) refs[ref] = id;
        else delete refs[ref];
      }
    };
    const due = Object.keys({ ...agreed.refs, ...outer.refs }).filter((ref) => {
      if (ref === agreed.branch || outer.refs[ref] === agreed.refs[ref]) return false;
      if (inner.refs[ref] === outer.refs[ref]) return note(ref);
      const isUntouched = !inner.refs[ref] || inner.refs[ref] === agreed.refs[ref];
      return ref.startsWith('refs/remotes/') || (isUntouched && ref !== inner.head);
    });
    const show = async (refs: string[]) => {
      const line = (ref: string) =>
        `${outer.refs[ref] ? `update ${ref} ${outer.refs[ref]}` : `delete ${ref}`} ${inner.refs[ref] ?? ''}\n`;
      const args = ['update-ref', '--no-deref', '-m', 'canopy: from outside', '--stdin'];
      await this.inside.bytes(args, { input: refs.map(line).join('') });
      refs.forEach(note);
    };
    if (due.length === 0) return;
    // A name that clashes with one of the sandbox's own must not hold up the others.
    await show(due).catch(async () => {
      for (const ref of due) await show([ref]).catch(() => {});
    });
  }

  /** Only somebody outside can move the worktree's real HEAD, so the branch that it names is the worktree's. */
  private async followHead(): Promise<void> {
    const { agreed, outer, inner } = this;
    const isBranch = outer.head.startsWith('refs/heads/');
    // A rebase inside ends by setting HEAD, and the switch is made after that.
    if (inner.operation) return;
    await this.inside.bytes([...(isBranch ? ['symbolic-ref'] : ['update-ref', '--no-deref']), 'HEAD', outer.head]);
    agreed.head = inner.head = outer.head;
    if (!isBranch) return;
    agreed.branch = outer.head;
    // What the sandbox did to its copy of this branch while it was another's must not come back as the worktree's work.
    if (inner.refs[outer.head] !== agreed.refs[outer.head]) delete agreed.refs[outer.head];
    const [ours, theirs] = [outer.refs[outer.head], inner.refs[outer.head]];
    if (!ours || ours === theirs) return;
    if (theirs) await this.inside.bytes(['update-ref', `${outer.head}-sandbox-${theirs.slice(0, 8)}`, theirs]);
    await this.inside.bytes(['update-ref', '-m', 'canopy: from outside', outer.head, ours, theirs ?? '']);
    agreed.refs[outer.head] = inner.refs[outer.head] = ours;
  }

  /** Path by path. Where both sides have staged something, the user's counts. */
  private async settleIndex(): Promise<void> {
    const { git, folder, outer, inner } = this;
    const stored = readAgreedEntries(folder);
    const before = stored ?? inner.entries;
    const paths = differing(outer.entries, inner.entries);
    const isTheirs = (path: string) => outer.entries.get(path) === before.get(path);
    const incoming = paths.filter(isTheirs);
    const blobs = blobsAt(inner.entries, incoming);
    const found = await lookUp(git, blobs);
    await this.receive(blobs.filter((_, at) => !found[at]));
    const idLength = git.setting('extensions.objectformat') === 'sha256' ? 64 : 40;
    await takeEntries(git, inner.entries, incoming, idLength, this.pinned);
    const outgoing = paths.filter((path) => !isTheirs(path));
    await copyEntries(this.inside, outer.entries, outgoing, idLength);
    for (const path of incoming) {
      const entry = inner.entries.get(path);
      if (entry) outer.entries.set(path, entry);
      else outer.entries.delete(path);
    }
    if (!stored || differing(before, outer.entries).length > 0) await writeAgreedEntries(folder, outer.entries);
  }

  /** A merge may be begun on one side and concluded on the other. A rebase may not, since its list can name commands. */
  private async settleMerge(): Promise<void> {
    const { git, agreed, outer, inner } = this;
    if (inner.merging === outer.merging) agreed.merging = outer.merging;
    else if (outer.merging !== agreed.merging) {
      const script = `cd "$GIT_DIR" && rm -f MERGE_HEAD MERGE_MSG MERGE_MODE AUTO_MERGE &&
        if test -n "$1"; then cat > MERGE_MSG && printf %s "$1" > MERGE_HEAD; fi`;
      await this.inside.script(script, [outer.merging], outer.merging && outer.mergeMessage);
      agreed.merging = outer.merging;
    } else {
      const file = (name: string) => join(git.directories.own, name);
      await this.receive(inner.merging.split('\n').filter(Boolean));
      for (const name of ['MERGE_HEAD', 'MERGE_MSG', 'MERGE_MODE', 'AUTO_MERGE']) rmSync(file(name), { force: true });
      if (inner.merging) {
        writeFileSync(file('MERGE_MSG'), inner.mergeMessage);
        writeFileSync(file('MERGE_HEAD'), inner.merging);
      }
      agreed.merging = inner.merging;
    }
  }
}

/** By checkout, its stamp when it was last read. */
const stamps = new Map<string, string>();

/** Returns false if a lock was in the way. */
async function exchangeOnce(request: InWorktree & { confiner: Confiner | string }, agreed: Agreed): Promise<boolean> {
  const { own, common } = gitDirectories(request.path);
  const folder = sandboxFolder(own);
  const earlier = agreed.refusal;
  let wasBusy = false;
  try {
    const git = (await Git.open(request)).uncancellable();
    const outer = await readOutside(git);
    // This comes before anything that a sandbox can make fail.
    await guardSubmodules(git, request.env, outer.entries, agreed);
    if (typeof request.confiner === 'string') throw new UserError(request.confiner);
    const inside = new Inside(request.confiner, folder, common);
    // After the reading, so that everything which was read is among what is lent.
    lendObjects(common, folder);
    await new Exchange(git, inside, folder, agreed, outer, await readInside(inside)).run();
    agreed.refusal = undefined;
  } catch (error) {
    const name = visibleText(basename(request.path));
    wasBusy = isBusy(error);
    if (wasBusy) agreed.obstacle = 'canopy could not catch up, as another git is at work or has left a lock';
    else
      agreed.refusal = `canopy took nothing more from the sandbox of ${name}: ${messageOf(error)}. Its commits stay there. Have the cause put right inside it, or restart the pane if its git directory has been deleted.`;
  }
  if (agreed.refusal !== earlier) {
    if (earlier) notices.emit('withdrawn', earlier);
    if (agreed.refusal) notices.emit('warning', agreed.refusal);
  }
  writeAgreed(folder, agreed);
  return !wasBusy;
}

/**
 * Costs no git call if nothing has changed. A failure is recorded rather than thrown, so that it stops a merge and not
 * a review or a removal. `confiner` is a sentence if there is none to be had.
 */
export async function exchangeWithSandbox(request: InWorktree & { confiner: Confiner | string }): Promise<void> {
  const { path } = request;
  // The same lock as a change to the files has, during which the branch and the index are not in step.
  await withMutex(`changes in ${path}`, async () => {
    for (let round = 0; round < MOST_ROUNDS && existsSync(join(path, '.git')); round++) {
      const agreed = readAgreed(gitDirectories(path).own);
      if (!agreed) return;
      const stamp = stampOf(path, agreed.branch);
      if (stamp === stamps.get(path) && (round > 0 || !agreed.refusal)) return;
      // A lock that comes and goes leaves the stamp as it was, so the stamp must not stand for a finished exchange.
      if (!(await exchangeOnce(request, agreed))) return void stamps.delete(path);
      stamps.set(path, stamp);
    }
  });
}
