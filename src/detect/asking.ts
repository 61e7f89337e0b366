import { type Moment, NEVER } from './moment.ts';
import type { Dialog } from './screen/question.ts';
import type { Keys } from './signals/keys.ts';

/** After a key that may have answered it, a dialog that stays on screen this long is taken to be still open. */
const REACTION_MS = 1500;
/** How long a program may take to redraw after a resize. */
const REDRAW_MS = 1500;

/** One asking of a question, from when its dialog opens until it may have been answered. */
export interface Asking {
  serial: number;
  /** The fullest reading of it. The pane may have shrunk since. */
  dialog: Dialog;
  /** What the screen shows of it now. */
  shown: Dialog;
}

const squash = (text: string) => text.replace(/\s/g, '');

/** What a dialog asks, whatever its wrapping and whichever option is selected. */
const wording = ({ asks, subject, options }: Dialog) =>
  squash([asks, subject, ...options.map(({ label }) => label)].join('\0'));

const isUnchanged = (one: Dialog, other: Dialog) =>
  wording(one) === wording(other) && squash(one.body.join('')) === squash(other.body.join(''));

/** Whether `part` can be the same dialog as `whole`, drawn at another size. */
function isRedrawn(part: Dialog, whole: Dialog): boolean {
  if (!part.blind) return !whole.blind && squash(part.subject ?? part.asks) === squash(whole.subject ?? whole.asks);
  const all = squash(whole.body.join(''));
  return whole.blind || (part.subject ?? '').split(/\n|…|\.\.\./).every((piece) => all.includes(squash(piece)));
}

/** Tells one asking from the next, so that an answer reaches only the dialog that the user has read. */
export class AskingTracker {
  /** There is none while the dialog is being redrawn, or may just have been answered. */
  current: Asking | undefined;
  private last: (Asking & { openedAt: number; resizedAt: number }) | undefined;
  private serials = 0;

  constructor(private readonly keys: Keys) {}

  follow(shown: Dialog | undefined, waiting: boolean, moment: Moment): void {
    const { decidedAt, resizedAt } = this.keys;
    this.current = undefined;
    if (!waiting) this.last = undefined;
    if (!waiting || !shown) return;
    const { last } = this;
    const unchanged = last !== undefined && isUnchanged(shown, last.shown);
    const answered = decidedAt > (last?.openedAt ?? NEVER);
    if (unchanged && answered && moment.within(REACTION_MS, decidedAt)) return;
    const redrawing = moment.within(REDRAW_MS, resizedAt);
    if (last && !answered && (unchanged || (resizedAt > last.resizedAt && isRedrawn(shown, last.dialog)))) {
      const dialog = shown.cutOff && (!last.dialog.cutOff || shown.blind) ? last.dialog : shown;
      this.last = { ...last, dialog, shown, resizedAt: redrawing || unchanged ? last.resizedAt : resizedAt };
    } else {
      const known = redrawing ? NEVER : resizedAt;
      this.last = { serial: ++this.serials, dialog: shown, shown, openedAt: moment.now, resizedAt: known };
    }
    this.current = this.last;
  }
}
