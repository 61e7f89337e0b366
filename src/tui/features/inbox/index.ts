import type { App } from '../../core/app.ts';
import { Inbox } from './inbox.ts';
import { Round } from './round.ts';

/** There is one for all machines. */
const round = new Round();

export function register(app: App): void {
  app.handle('attend', () => round.next(app));
  app.handle('inbox', () => app.overlays.some((open) => open instanceof Inbox) || app.open(new Inbox(app)));
}
