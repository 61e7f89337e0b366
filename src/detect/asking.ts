import { type Moment, NEVER } from './moment.ts';
import type { Dialog } from './screen/question.ts';
import type { Keys } from './signals/keys.ts';

/** After a key that may have answered it, a dialog that stays on screen this long is taken to be still open. */
const REACTION_MS = 1500;
/** How long a program may go on redrawing after a resize. On a busy machine, some take several steps and seconds. */
const REDRAW_MS = 6000;

/** A dialog that differs from the last one must stand this long, since a half-drawn frame differs too. */
const FRAME_MS = 200;

/** One asking of a question, from when its dialog opens until it may have been answered. */
export interface Asking {
  serial: number;
  /** The fullest reading of it. The pane may have shrunk since. */
  dialog: Dialog;
  /** What the screen shows of it now. */
  shown: Dialog;
}

export interface AskingMemory {
  serials: number;
  open: Asking | null;
}

const squash = (text: string) => text.replace(/\s/g, '');

/** What a dialog asks, whatever its wrapping and whichever option is selected. */
const wording = ({ asks, subject, options }: Dialog) =>
  squash([asks, subject, ...options.map(({ label }) => label)].join('\0'));

/** The body without what moves by itself while a dialog waits: spinners, clocks and lines that end in dots. */
const stillText = ({ body }: Dialog) =>
  squash(
    body
      .map((text) => text.replace(/^\W{1,3} \S.*(…|\.\.\.).*|^\s*\W |\b\d+([.:]\d+)? ?(m?s|sec\w*)\b|\d+:\d\d/g, ''))
      .join(''),
  );

const isUnchanged = (one: Dialog, other: Dialog) =>
  wording(one) === wording(other) && stillText(one) === stillText(other);

/** Of two readings of one dialog, returns the one that has more of it, with fewer lines wrapped. */
function fuller(older: Dialog, newer: Dialog): Dialog {
  const gain = +older.blind - +newer.blind || +older.cutOff - +newer.cutOff || newer.width - older.width;
  return gain < 0 ? older : newer;
}

/** Whether `part` can be the same dialog as `whole`, drawn at another size. */
function isRedrawn(part: Dialog, whole: Dialog): boolean {
  if (!part.blind) return !whole.blind && squash(part.subject ?? part.asks) === squash(whole.subject ?? whole.asks);
  // While neither can be read, nothing is approved on the strength of this.
  if (whole.blind) return true;
  const all = squash([...whole.body, whole.subject].join(''));
  return (part.subject ?? '').split(/\n|…|\.\.\./).every((piece) => all.includes(squash(piece)));
}

/** Tells one asking from the next, so that an answer reaches only the dialog that the user has read. */
export class AskingTracker {
  /** There is none while the dialog is being redrawn, or may just have been answered. */
  current: Asking | undefined;
  private last: (Asking & { openedAt: number; resizedAt: number }) | undefined;
  private serials = 0;
  private differsSince: number | undefined;

  constructor(private readonly keys: Keys) {}

  /** An asking that may have been answered is left out, so that its serial is not valid afterwards. */
  memory(): AskingMemory {
    const { last, serials } = this;
    const isOpen = last !== undefined && this.keys.decidedAt <= last.openedAt;
    return { serials, open: isOpen ? { serial: last.serial, dialog: last.dialog, shown: last.shown } : null };
  }

  resume({ serials, open }: AskingMemory, now: number): void {
    this.serials = serials;
    this.last = open ? { ...open, openedAt: now, resizedAt: NEVER } : undefined;
  }

  follow(shown: Dialog | undefined, waiting: boolean, moment: Moment): void {
    const { decidedAt, resizedAt } = this.keys;
    this.current = undefined;
    if (!waiting) this.last = this.differsSince = undefined;
    if (!waiting || !shown) return;
    const { last } = this;
    const unchanged = last !== undefined && isUnchanged(shown, last.shown);
    const answered = decidedAt > (last?.openedAt ?? NEVER);
    if (unchanged && answered && moment.within(REACTION_MS, decidedAt)) return;
    const redrawing = moment.within(REDRAW_MS, resizedAt);
    if (last && !answered && (unchanged || (resizedAt > last.resizedAt && isRedrawn(shown, last.dialog)))) {
      const dialog = fuller(last.dialog, shown);
      this.last = { ...last, dialog, shown, resizedAt: redrawing || unchanged ? last.resizedAt : resizedAt };
    } else {
      this.differsSince ??= moment.now;
      if (last && moment.within(FRAME_MS, this.differsSince)) return;
      const known = redrawing ? NEVER : resizedAt;
      this.last = { serial: ++this.serials, dialog: shown, shown, openedAt: moment.now, resizedAt: known };
    }
    this.differsSince = undefined;
    this.current = this.last;
  }
}
