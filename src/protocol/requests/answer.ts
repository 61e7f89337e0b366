// Requests that read what an agent asks or has said, and answer it.

import { z } from 'zod';
import type { Answered, OpenDialog } from '../dialog.ts';
import { request, target } from './request.ts';

export const answerRequests = {
  /** Returns the open dialog. A pane that cuts it off is made larger for a moment, which takes about a second. */
  'dialog.read': request({ pane: target }).returns<OpenDialog | null>(),
  /** Presses the keys for a choice, if the dialog with this id is still open. Answers once the dialog has gone. */
  'dialog.answer': request({
    pane: target,
    id: z.string().max(100),
    choice: z.union([z.number().int().min(0), z.enum(['yes', 'no'])]),
  }).returns<Answered>(),
  /** Returns the last lines of what the program last said, without its input box and footer. */
  'pane.ending': request({ pane: target, lines: z.number().int().min(1).max(200).default(12) }).returns<string[]>(),
};
