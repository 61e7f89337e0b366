import { request, target } from './request.ts';

export const detectionRequests = {
  /** The detector's `Explanation`, or only the state of a pane that has no process. */
  'pane.explain': request({ pane: target }).returns<object>(),
  'record.start': request({ pane: target }).returns(),
  /** The next lines of this connection's recording, as soon as there are any. Null once the pane has ended. */
  'record.read': request({}).returns<string | null>(),
};
