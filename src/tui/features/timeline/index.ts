import type { App } from '../../core/app.ts';
import { openTimeline } from './timeline-view.ts';

export function register(app: App): void {
  app.handle('timeline', () => openTimeline(app));
}
