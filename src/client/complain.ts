import { visibleText } from '../terminal/visible-text.ts';

export function complain(message: string): void {
  process.stderr.write(`canopy: ${message.split('\n').map(visibleText).join('\n')}\n`);
}
