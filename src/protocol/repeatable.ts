import type { Method } from './requests/index.ts';

/** Requests that do no harm if they are made twice. A client whose connection breaks makes them again on the next. */
export const REPEATABLE: ReadonlySet<Method> = new Set<Method>([
  'client.settings',
  'buffer.get',
  'host.profile',
  'pane.list',
  'pane.choices',
  'pane.capture',
  'pane.rows',
  'pane.wait',
  'pane.explain',
  'process.list',
  'prompt.list',
  'trust.list',
  'review.diff',
  'review.text',
  'review.patches',
  'file.read',
  'file.bytes',
  'comment.list',
  'checkpoint.list',
]);
