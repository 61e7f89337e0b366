import { CpuLoad } from './cpu.ts';
import { Keys } from './keys.ts';
import { Motion } from './motion.ts';
import { Reports } from './reports.ts';

/** The evidence that builds up over time, as opposed to what one screen says. */
export class Signals {
  readonly keys = new Keys();
  readonly motion = new Motion();
  readonly cpu = new CpuLoad();
  readonly reports = new Reports();
  /** Whether bracketed pastes are asked for, as a shell's line editor does only while it reads a command. */
  pasteMode: 'never' | 'on' | 'off' = 'never';
}
