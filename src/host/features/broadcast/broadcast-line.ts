import type { Notice } from '../../../protocol/view.ts';
import { textSettled } from '../../core/panes/input.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { asksSomethingElse, dialogOf, isAtRest } from './guard.ts';
import { Recipient } from './recipient.ts';
import { interrupts, type Keystroke, TypedLine } from './typed-line.ts';

const names = (panes: Pane[]) => panes.map(({ name }) => name).join(', ');

export const heldOutLine = (panes: Pane[]): string => `Held out of that line: ${names(panes)}.`;

/** One broadcast line, from its first key to Enter. An agent that misses any of it gets it through its queue. */
export class BroadcastLine {
  private readonly typed = new TypedLine();
  private readonly agents = new Map<Pane, Recipient>();
  /** Shells and commands that have missed a key, and so get none of the rest. */
  private readonly skipped = new Set<Pane>();
  /** Whether the focused agent's draft may differ from these keys, because it had text before or a dialog took some. */
  private mayDiffer: boolean;

  /** The agents in `behind` are owed an earlier line, and so get this one through their queues too. */
  constructor(
    private readonly firstFocused: Pane,
    targets: Pane[],
    behind: Pane[],
  ) {
    for (const pane of targets) if (pane.agent) this.agents.set(pane, new Recipient(pane));
    for (const pane of behind) if (pane !== firstFocused) this.agents.get(pane)?.miss();
    this.mayDiffer = Boolean(firstFocused.monitor?.look().draft);
  }

  get hasText(): boolean {
    return this.typed.text !== '';
  }

  get heldOut(): Pane[] {
    return [...[...this.agents.values()].filter(({ missed }) => missed).map(({ pane }) => pane), ...this.skipped];
  }

  /** Gives the line up for every agent but the focused one, as its text can no longer be known. */
  spoil(focused: Pane): void {
    this.typed.certain = false;
    for (const [pane, recipient] of this.agents) if (pane !== focused) recipient.miss();
  }

  /** Types any key but Enter. */
  type(key: Keystroke, focused: Pane, targets: Pane[]): void {
    this.note(key, focused);
    for (const pane of targets) {
      if (!pane.agent) this.typeRaw(pane, key, focused);
      else if (pane === focused) this.recipient(pane).typeUnguarded(key);
      else this.recipient(pane).type(key);
    }
  }

  /** Resolves to what the user must be told. Nothing is queued before `earlier` resolves. */
  async enter(key: Keystroke, focused: Pane, targets: Pane[], earlier: Promise<void>): Promise<Notice | undefined> {
    this.note(key, focused);
    const others = targets.filter((pane) => pane.agent && pane !== focused).map((pane) => this.recipient(pane));
    for (const pane of targets) if (!pane.agent) this.typeRaw(pane, key, focused);
    const submitted = Promise.all(others.map((recipient) => recipient.submit(key)));
    const confirmed = focused.agent && targets.includes(focused) ? this.enterFocused(key, focused) : true;
    const [isConfirmed] = await Promise.all([confirmed, submitted, earlier]);

    const missed = others.filter((recipient) => recipient.missed);
    const heldOut = [...missed.map(({ pane }) => pane), ...this.skipped];
    if (heldOut.length === 0) return undefined;
    const held = heldOutLine(heldOut);
    if (missed.length > 0 && !(this.typed.certain && isConfirmed))
      return { text: `${held} canopy cannot be sure what the line was, so nothing was queued.`, tone: 'warning' };
    const outcomes = await Promise.all(missed.map((recipient) => recipient.queue(this.typed.text)));
    const queued = missed.filter((_, index) => outcomes[index]?.queued).map(({ pane }) => pane);
    const failures = outcomes.flatMap(({ problem }) => problem ?? []);
    const text = [held, ...(queued.length > 0 ? [`Queued for ${names(queued)}.`] : []), ...failures].join(' ');
    return { text, tone: queued.length === heldOut.length ? 'plain' : 'warning' };
  }

  /** Presses Enter in the focused agent, and resolves to whether its input box showed the line as it was typed. */
  private enterFocused(key: Keystroke, focused: Pane): Promise<boolean> {
    const { monitor } = focused;
    const isLine = (draft: string) => this.typed.isShownAs(draft, focused.emulator.cols);
    const isCompared = this.mayDiffer && this.hasText && this.typed.certain && this.heldOut.length > 0;
    const isWhole = isCompared ? isLine : (draft: string) => this.typed.endsIn(draft);
    return focused.input.held.runExclusive(async () => {
      await Promise.all([textSettled(focused, isWhole), focused.input.beforeTurn()]);
      // The user pressed Enter before this dialog was there to be read.
      if (!monitor || focused.monitor !== monitor || dialogOf(focused)) return false;
      const confirmed = !this.mayDiffer || !this.hasText || isLine(monitor.look().draft);
      focused.input.sendNow(key.input);
      return confirmed;
    });
  }

  private note(key: Keystroke, focused: Pane): void {
    this.typed.add(key);
    this.mayDiffer ||= focused !== this.firstFocused || focused.input.held.isLocked() || !isAtRest(focused);
  }

  /** An agent that becomes a target in mid-line has missed its start. */
  private recipient(pane: Pane): Recipient {
    const known = this.agents.get(pane);
    if (known) return known;
    const late = new Recipient(pane);
    late.miss();
    this.agents.set(pane, late);
    return late;
  }

  /** Types into a pane with no agent. Agents' text must not answer its question, or run where an agent has exited. */
  private typeRaw(pane: Pane, key: Keystroke, focused: Pane): void {
    const refused = pane !== focused && (asksSomethingElse(pane, focused) || this.agents.has(pane));
    if (refused) this.skipped.add(pane);
    else if (pane === focused || interrupts(key) || !this.skipped.has(pane)) pane.input.send(key.input);
  }
}
