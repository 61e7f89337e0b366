import type { Screen } from '../terminal/screen.ts';
import type { Moment } from './moment.ts';
import type { Reading } from './screen/reading.ts';
import type { Look, Verdict } from './verdict.ts';

/** Judges one kind of program. */
export interface Machine {
  /** What the latest screen says, where that is read as an agent's. */
  readonly reading?: Reading;
  see(screen: Screen, now: number): void;
  /** Enter was pressed on the latest screen. */
  entered?(now: number): void;
  decide(moment: Moment): Verdict;
  look(): Look;
}
