import { ProcessView } from '../features/processes/process-view.ts';
import type { Action } from './action.ts';

export const resourceActions: Action[] = [
  {
    name: 'processes',
    keys: ['i'],
    group: 'Panes',
    help: "Show each pane's processes, with CPU, memory and ports",
    brief: 'processes',
    run: (app) => new ProcessView(app).open(app.target.pane?.id),
  },
];
