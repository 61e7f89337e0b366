import { visibleText } from '../../../terminal/visible-text.ts';
import type { Tui } from '../../core/tui.ts';

export const loadSsh = () => import('../../../client/machines/index.ts');

/** Leaves the terminal to ssh, which asks for passwords and about host keys itself, and takes it back afterwards. */
export async function withTerminal<Result>(tui: Tui, heading: string, task: () => Promise<Result>): Promise<Result> {
  const { terminal } = tui;
  // Ctrl+C then ends ssh, and must not also detach the client.
  const handlers = process.listeners('SIGINT');
  const ignore = () => {};
  await terminal.leave();
  process.on('SIGINT', ignore);
  for (const handler of handlers) process.off('SIGINT', handler);
  process.stderr.write(`${visibleText(heading)} Ctrl+C goes back.\n`);
  try {
    return await task();
  } finally {
    for (const handler of handlers) process.on('SIGINT', handler);
    process.off('SIGINT', ignore);
    terminal.enter();
    tui.display.repaint();
  }
}
