import { visibleLines } from '../terminal/visible-text.ts';

export function complain(message: string): void {
  process.stderr.write(`canopy: ${visibleLines(message)}\n`);
}
