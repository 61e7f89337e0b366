import type { Pane } from '../../core/panes/pane.ts';
import { asksTheSame, dialogOf, noteAnswer } from './guard.ts';
import { interrupts, type Keystroke } from './typed-line.ts';

/** It stays the same while a pane waits at one dialog, whichever option is highlighted. */
const waitOf = ({ id, since, question }: Pane) => `${id} ${since} ${question}`;

/** Broadcast keys that go to the focused pane's dialog. They are no prompt, so they are never queued. */
export class BroadcastAnswer {
  readonly heldOut = new Set<Pane>();
  /** The panes that showed the same dialog before the first key, and have taken every key since. */
  private readonly peers: Set<Pane>;
  private lastWait = '';

  constructor(focused: Pane, candidates: Pane[]) {
    this.peers = new Set(candidates.filter((pane) => asksTheSame(pane, focused)));
  }

  /** Whether the focused pane's dialog is another than the one that got the last key. */
  isOver(focused: Pane): boolean {
    return waitOf(focused) !== this.lastWait;
  }

  type(key: Keystroke, focused: Pane, targets: Pane[]): void {
    this.lastWait = waitOf(focused);
    // Every decision comes before any key is sent, as the first pane's dialog may close at once.
    const takers = targets.filter((pane) => pane === focused || this.mayTake(pane, key, focused));
    for (const pane of targets) {
      if (!takers.includes(pane)) {
        this.peers.delete(pane);
        this.heldOut.add(pane);
        continue;
      }
      if (pane.agent && dialogOf(pane)) noteAnswer(pane, key);
      pane.input.send(key.input);
    }
  }

  private mayTake(pane: Pane, key: Keystroke, focused: Pane): boolean {
    if (!pane.agent && !focused.agent) return true;
    if (!dialogOf(pane)) return interrupts(key) || (!pane.agent && !this.heldOut.has(pane));
    // The lines after the first would go to whatever that one brings up.
    if (key.kind === 'paste' && /[\r\n]/.test(key.text)) return false;
    return this.peers.has(pane) && !pane.input.held.isLocked() && asksTheSame(pane, focused);
  }
}
