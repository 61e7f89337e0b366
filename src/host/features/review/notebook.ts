import { z } from 'zod';
import type { StoredFile } from '../../../store/stored-file.ts';
import { STATE_NAME } from '../../../worktree/store/owner.ts';
import { stateFor } from '../../core/feature-state.ts';
import { log } from '../../core/log.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Checkout } from './checkout.ts';

const text = z.string();
const savedFile = z.object({ blob: text, symlink: z.boolean(), permissions: z.int() }).nullable();

const schema = z.object({
  marks: z.array(
    z.object({ path: text, newBlob: text.nullable(), newMode: text.nullable(), oldPath: text.nullable() }),
  ),
  comments: z.array(
    z.object({
      id: z.int(),
      anchor: z.object({ tree: text, path: text, blob: text.nullable(), start: z.int(), end: z.int() }),
      side: z.enum(['old', 'new']),
      text,
      quote: z.array(text),
      sent: z.boolean(),
    }),
  ),
  /** Oldest first. */
  reverts: z.array(
    z.object({ id: z.int(), changes: z.array(z.object({ path: text, before: savedFile, after: savedFile })) }),
  ),
  lastId: z.int(),
  /** `to` is null until the turn ends. */
  turn: z.object({ from: text, to: text.nullable(), startedAt: z.number() }).nullable(),
  workedMs: z.number(),
});

export type Notes = z.infer<typeof schema>;

const blank = (): Notes => ({ marks: [], comments: [], reverts: [], lastId: 0, turn: null, workedMs: 0 });

/** All that review remembers of one checkout. It goes by name, so it outlasts a removal and a restore. */
export class Notebook {
  private keptAs = '';

  constructor(
    private readonly project: Project,
    private readonly name: string,
    private readonly file: StoredFile<Notes>,
    public notes: Notes,
  ) {}

  /** The name under which git objects are kept for it. */
  shelf(part?: string): string {
    return ['review', this.name, STATE_NAME, part].filter(Boolean).join('/');
  }

  async save(): Promise<void> {
    void this.keepObjects().catch(log);
    await this.file.save(this.notes);
  }

  async clear(): Promise<void> {
    if (JSON.stringify(this.notes) === JSON.stringify(blank())) return;
    this.notes = blank();
    this.keptAs = '';
    await Promise.all([
      this.file.save(this.notes),
      this.project.git('dropObjects', { root: this.project.root, name: this.shelf() }),
    ]);
  }

  private async keepObjects(): Promise<void> {
    const { marks, comments, turn } = this.notes;
    const objects = [
      ...marks.map(({ newBlob }) => newBlob),
      ...comments.flatMap(({ anchor }) => [anchor.tree, anchor.blob]),
      turn?.from,
      turn?.to,
    ].filter((id) => typeof id === 'string');
    if (objects.join() === this.keptAs) return;
    this.keptAs = objects.join();
    await this.project.git('keepObjects', { root: this.project.root, name: this.shelf('notes'), objects });
  }
}

const notebooksOf = stateFor((_: Project) => new Map<string, Promise<Notebook>>());

export function notebookOf({ project, name }: Checkout): Promise<Notebook> {
  const open = async () => {
    const file = project.storedFile(`review/${name.replaceAll('/', '%')}.json`, { version: 1, schema });
    return new Notebook(project, name, file, (await file.load()) ?? blank());
  };
  const notebook = notebooksOf(project).get(name) ?? open();
  notebooksOf(project).set(name, notebook);
  return notebook;
}
