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
  /** Equal texts mean the very same question. One that is cut off cannot be compared. */
  dialog: { text: string; cutOff: boolean } | null;
  input: 'empty' | 'draft' | 'absent';
  draft: string;
}

export const NO_INPUT: Look = { dialog: null, input: 'absent', draft: '' };
