import type { Screen } from '../terminal/screen.ts';
import type { Habits } from './habits.ts';
import type { Moment } from './moment.ts';
import type { Dialog } from './screen/question.ts';
import type { Reading } from './screen/reading.ts';

export type State = 'starting' | 'working' | 'waiting' | 'idle';

export interface Verdict {
  state: State;
  reason: string;
  /** What a waiting program asks, in one line. */
  question: string | null;
}

export const verdict = (state: State, reason: string, question: string | null = null): Verdict => ({
  state,
  reason,
  question,
});

/** What the screen offers to someone who is about to type. */
export interface Look {
  /** Two dialogs with equal texts ask the same question. A dialog that is partly off screen cannot be compared. */
  dialog: { text: string; cutOff: boolean } | null;
  input: 'empty' | 'draft' | 'absent';
  draft: string;
}

export const NO_INPUT: Look = { dialog: null, input: 'absent', draft: '' };

/** What an agent's machine has learnt that the screen does not show. */
export interface MachineMemory {
  habits?: ReturnType<Habits['learnt']>;
  displaced?: boolean;
  booted?: boolean;
  inTurn?: boolean;
}

/** A state machine that judges one kind of program: an agent, or a shell and its commands. */
export interface Machine {
  /** What the latest screen says. Only an agent's machine has this. */
  readonly reading?: Reading;
  /** The dialog on the latest screen. */
  readonly dialog: Dialog | undefined;
  see(screen: Screen, now: number): void;
  /** Enter was pressed on the latest screen. */
  entered?(now: number): void;
  decide(moment: Moment): Verdict;
  look(): Look;
  memory?(): MachineMemory;
  /** Goes on from an earlier machine's verdict and memory. */
  resume(last: Verdict, memory: MachineMemory, now: number): void;
}
