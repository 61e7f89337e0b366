import type { App } from '../../core/app.ts';
import { ProcessView } from './process-view.ts';

export function register(app: App): void {
  app.handle('processes', ({ pane }) => new ProcessView(app).open(pane?.id));
}
