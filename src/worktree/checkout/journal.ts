// The note on disk of a change to a checkout's files, from which another process can finish it or take it back.
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { writeAtomically } from '../../store/stored-file.ts';
import { gitDirectories } from '../git/directories.ts';
import { hasEnded, ownerName } from '../store/owner.ts';

/**
 * `staging` has touched nothing. `swapping` is taken back, and `committing` is finished. In `settling` the outcome is
 * decided, and only the displaced files are left to look at.
 */
const PHASES = ['staging', 'swapping', 'committing', 'settling'] as const;
/** No phase takes longer, since git is stopped before then. */
const LONGEST_MS = 15 * 60_000;

type Phase = (typeof PHASES)[number];

const id = z.string().regex(/^[0-9a-f]{40,64}$/);
const rawPath = z
  .string()
  .refine((path) => path.split('/').every((part) => !['', '.', '..', '.git'].includes(part.toLowerCase())));

const schema = z.object({
  version: z.literal(1),
  owner: z.string(),
  /** The checkout, and its git directory from the common one, by which it is found again after a move. */
  checkout: z.string(),
  gitDirectory: z.string(),
  /** Completes "saved during …". */
  action: z.string(),
  /** Each path, with the blob that is expected there and the one that is to come. */
  files: z.array(z.tuple([rawPath, id.nullable(), id.nullable()])),
  /** Each submodule that comes, with true, or goes. */
  submodules: z.array(z.tuple([rawPath, z.boolean()])).optional(),
  /** The whole of the files before and after, and the worktree among whose checkpoints a save is kept. */
  trees: z.object({ from: id, to: id, key: z.string().regex(/^\w+$/) }).optional(),
  head: z
    .object({ ref: z.string().regex(/^(HEAD|refs\/heads\/\S+)$/), from: id, to: id, reason: z.string() })
    .optional(),
});

export type Plan = Omit<z.infer<typeof schema>, 'version' | 'owner' | 'checkout' | 'gitDirectory'>;

/** Those that this process is working on. */
const active = new Set<string>();

export class Journal {
  private constructor(
    private readonly store: string,
    readonly id: string,
    public phase: Phase,
    readonly entry: z.infer<typeof schema>,
  ) {
    active.add(id);
  }

  static async begin(checkout: string, plan: Plan): Promise<Journal> {
    const { own, common, store } = gitDirectories(checkout);
    const owner = ownerName(process.pid);
    const entry = schema.parse({ version: 1, owner, checkout, gitDirectory: relative(common, own), ...plan });
    const journal = new Journal(store, randomBytes(6).toString('hex'), 'staging', entry);
    await writeAtomically(journal.file, JSON.stringify(entry));
    return journal;
  }

  /** Takes over the changes that nobody is working on. One that cannot be read, as from a newer canopy, is left alone. */
  static abandoned(store: string): Journal[] {
    return readdirSync(join(store, 'changes')).flatMap((name) => {
      const [id = '', ending] = name.split(/\.(.*)/);
      const phase = PHASES.find((each) => each === ending);
      if (!phase || active.has(id)) return [];
      try {
        const file = join(store, 'changes', name);
        const entry = schema.parse(JSON.parse(readFileSync(file, 'utf8')));
        const isFree =
          entry.owner === ownerName(process.pid) || hasEnded(entry.owner, statSync(file).ctimeMs, LONGEST_MS);
        return isFree ? new Journal(store, id, phase, entry) : [];
      } catch {
        return [];
      }
    });
  }

  /** In the checkout, so that one rename moves a file in or out. */
  get folder(): string {
    return `.canopy-${this.id}`;
  }

  /** The phase is in the file's name, since a full disk still allows a rename. */
  enter(phase: Phase): void {
    const { file } = this;
    renameSync(file, join(this.store, 'changes', `${this.id}.${phase}`));
    this.phase = phase;
  }

  finish(): void {
    rmSync(this.file, { force: true });
  }

  /** If it is not finished by now, a later job takes it up. */
  release(): void {
    active.delete(this.id);
  }

  private get file(): string {
    return join(this.store, 'changes', `${this.id}.${this.phase}`);
  }
}
