import { z } from 'zod';
import type { QueuedPrompt, Receipt } from '../../../protocol/prompts.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Project } from '../../core/projects/project.ts';

const savedPrompt = z.object({
  id: z.string(),
  paneId: z.string(),
  paneName: z.string(),
  /** The prompt was written for an agent, so no shell may ever run it. */
  forAgent: z.boolean(),
  at: z.number(),
  text: z.string(),
  /** `sending` is on disk before the first key is typed, so that a crash cannot lead to a second delivery. */
  stage: z.enum(['queued', 'sending', 'delivered', 'failed']),
  failure: z.string().nullable(),
});

export type SavedPrompt = z.infer<typeof savedPrompt>;

export const queueFormat = { version: 1, schema: z.object({ prompts: z.array(savedPrompt) }) };

/** One text on its way to one pane. */
export class Prompt {
  private heldBy = 'it is about to be typed in';
  private end = () => {};
  private holdUp = () => {};
  /** Resolves when the prompt has been delivered, or has failed. */
  readonly ended = new Promise<void>((resolve) => {
    this.end = resolve;
  });
  /** Resolves when it is clear that the prompt cannot be delivered at once. */
  readonly heldUp = new Promise<void>((resolve) => {
    this.holdUp = resolve;
  });

  constructor(
    readonly project: Project,
    private readonly record: SavedPrompt,
  ) {}

  get id(): string {
    return this.record.id;
  }

  get stage(): SavedPrompt['stage'] {
    return this.record.stage;
  }

  /** The prompt's pane, or undefined once that has been closed. */
  get pane(): Pane | undefined {
    return this.project.panes.find(({ id }) => id === this.record.paneId);
  }

  hold(reason: string, briefly = false): void {
    this.heldBy = reason;
    if (!briefly) this.holdUp();
  }

  enter(stage: SavedPrompt['stage'], failure: string | null = null): void {
    Object.assign(this.record, { stage, failure });
    if (stage === 'sending') this.hold('it is being typed in', true);
    if (stage === 'delivered' || stage === 'failed') this.end();
  }

  saved(): SavedPrompt {
    this.record.paneName = this.pane?.name ?? this.record.paneName;
    return { ...this.record };
  }

  receipt(): Receipt {
    const { id, paneName: pane, stage, failure } = this.saved();
    const status = stage === 'sending' ? 'queued' : stage;
    return { id, pane, status, reason: status === 'queued' ? this.heldBy : failure };
  }

  listed(): QueuedPrompt {
    const { paneId, at, text } = this.record;
    return { ...this.receipt(), paneId, at, text };
  }
}
