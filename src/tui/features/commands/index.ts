// This feature runs command lines: those that are bound to keys, and those typed at the prompt.
import type { App } from '../../core/app.ts';
import { paneItems } from '../sidebar/index.ts';
import { CommandPrompt } from './prompt.ts';
import { runLine } from './run-line.ts';

export function register(app: App): void {
  const history: string[] = [];
  app.keys.runLine = (line, key) => runLine(app, line, key);
  app.handle('palette', () => app.open(new CommandPrompt(app, history, paneItems(app))));
}
