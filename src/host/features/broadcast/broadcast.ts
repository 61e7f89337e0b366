import type { Notice, View } from '../../../protocol/view.ts';
import type { KeyEvent, PasteEvent } from '../../../terminal/input.ts';
import type { AttachedClient, KeyBroadcaster } from '../../core/clients/attached-client.ts';
import { log } from '../../core/log.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { BroadcastLine, heldOutLine } from './broadcast-line.ts';
import { asksSomethingElse, asksTheSame, dialogOf, noteAnswer } from './guard.ts';
import { abandonsLine, interrupts, type Keystroke, keystrokeOf } from './typed-line.ts';

/** Keys that are this far apart are not one run of typing. */
const PAUSE_MS = 500;

/** Returns a key that stays the same while a pane waits at one dialog, whichever option is highlighted. */
const waitOf = ({ id, since, question }: Pane) => `${id} ${since} ${question}`;

/** Broadcasts the keys that answer the focused pane's dialog. They are not a prompt, so they are never queued. */
class BroadcastAnswer {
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

/** Sends one client's keys to several panes as they are, but never answers a question the user has not seen. */
export class Broadcast implements KeyBroadcaster {
  /** The line being typed at a prompt. If the focused pane's dialog interrupts it, every agent is held out of it. */
  private line: BroadcastLine | undefined;
  private answer: BroadcastAnswer | undefined;
  /** Whether the last key went to a dialog. */
  private answered = false;
  private typedAt = Number.NEGATIVE_INFINITY;
  /** Lines are queued in the order in which they were typed. */
  private lastReport: Promise<void> = Promise.resolve();
  /** Lines that have been entered, but not yet queued for those that missed them. No later line may overtake one. */
  private readonly unqueued = new Set<BroadcastLine>();

  constructor(
    private readonly attached: AttachedClient,
    readonly to: 'targets' | 'every',
  ) {}

  type(event: KeyEvent | PasteEvent, focused: Pane): void {
    const key = keystrokeOf(event);
    const targets = this.targets();
    const heldBefore = this.heldOut().length;
    const paused = performance.now() - this.typedAt >= PAUSE_MS;
    this.typedAt = performance.now();
    const emptyBox = focused.agent && focused.monitor?.look().input === 'empty';
    const asked = dialogOf(focused) && targets.some((pane) => pane === focused || asksTheSame(pane, focused));
    // Keys that left nothing behind, such as a change of mode, have not begun a line.
    if (paused && !this.line?.hasText && (emptyBox || asked)) this.line = undefined;
    if (asked) this.typeAtDialog(key, focused, targets, paused);
    else this.typeAtPrompt(key, focused, targets);
    this.answered = Boolean(asked);
    if (this.heldOut().length !== heldBefore) this.attached.project.host.changed();
  }

  view(): View['broadcast'] {
    const { focused } = this.attached;
    const targets = this.targets();
    const missed = this.heldOut();
    const held = (pane: Pane) => pane !== focused && (missed.includes(pane) || asksSomethingElse(pane, focused));
    return { targets: targets.map((pane) => pane.id), heldOut: targets.filter(held).map((pane) => pane.id) };
  }

  private typeAtDialog(key: Keystroke, focused: Pane, targets: Pane[], paused: boolean): void {
    this.line?.spoil(focused);
    // A dialog that opened in mid-line may be getting keys that were never meant for it, and so answers no other.
    if (!this.answer || (paused && this.answer.isOver(focused)))
      this.answer = new BroadcastAnswer(focused, this.line ? [] : targets);
    this.answer.type(key, focused, targets);
    if (key.kind !== 'enter' && !interrupts(key)) return;
    const { heldOut } = this.answer;
    if (key.kind === 'enter' && heldOut.size > 0) this.tell({ text: heldOutLine([...heldOut]), tone: 'warning' });
    this.answer = this.line = undefined;
  }

  private typeAtPrompt(key: Keystroke, focused: Pane, targets: Pane[]): void {
    this.answer = undefined;
    if (!this.line) {
      const behind = [...this.unqueued].flatMap(({ heldOut }) => heldOut);
      this.line = new BroadcastLine(focused, targets, behind);
      // The user is going on with a draft whose start the others do not have.
      if (this.answered && focused.agent && focused.monitor?.look().draft) this.line.spoil(focused);
    }
    const { line } = this;
    if (key.kind === 'enter') {
      const report = line.enter(key, focused, targets, this.lastReport);
      this.lastReport = report
        .then((notice) => notice && this.tell(notice))
        .catch(log)
        .finally(() => this.unqueued.delete(line));
      this.unqueued.add(line);
    } else line.type(key, focused, targets);
    if (key.kind === 'enter' || abandonsLine(key) || (key.kind === 'escape' && !line.hasText)) this.line = undefined;
  }

  private tell(notice: Notice): void {
    this.attached.client.send('notice', notice);
  }

  private heldOut(): Pane[] {
    return [...(this.line?.heldOut ?? []), ...(this.answer?.heldOut ?? [])];
  }

  private targets(): Pane[] {
    const { project, focused } = this.attached;
    const running = project.panes.filter((pane) => pane.pty);
    // A key that is meant for shells would quit or restart a dev server.
    if (this.to === 'every') return running.filter((pane) => pane.marked || !pane.program.service);
    if (project.panes.some((pane) => pane.marked)) return running.filter((pane) => pane.marked);
    if (focused?.agent) return running.filter((pane) => pane.agent);
    return this.attached
      .tabPanes()
      .filter((pane) => pane.pty && !pane.agent && (pane === focused || !pane.program.service));
  }
}
