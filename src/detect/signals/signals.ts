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
}
