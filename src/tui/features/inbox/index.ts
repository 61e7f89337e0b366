import type { App } from '../../core/app.ts';
import { Inbox } from './inbox.ts';
import { Round } from './round.ts';

export function register(app: App): void {
  const round = new Round(app);
  app.handle('attend', () => round.next());
  app.handle('inbox', () => app.overlays.some((open) => open instanceof Inbox) || app.open(new Inbox(app)));
}
