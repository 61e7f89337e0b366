// A pane whose set-up cannot go on without the user.

import { visibleText } from '../../../terminal/visible-text.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Pane } from '../../core/panes/pane.ts';

const MAX_ANSWER_LENGTH = 16;

export interface Question<Answer extends string = string> {
  kind: 'failed' | 'stalled' | 'untrusted' | 'offer';
  /** For the sidebar. */
  brief: string;
  /** What is wrong, for a command that was waiting for the pane. */
  cause: string;
  /** Each may be given by its first letter. */
  answers: Answer[];
  /** What Enter alone means. */
  usual?: Answer;
  /** Withdraws the question. */
  signal?: AbortSignal;
}

/** `running` is true from the start of a pane's set-up to the start of its program. */
export const setupOf = stateFor(
  (_: Pane): { running?: boolean; question?: Question & { answer(answer: string): void } } => ({}),
);

export const questionOf = (pane: Pane) => setupOf(pane).question;

/** Keys that are broadcast, or typed by a script, were not meant for this question. */
const isAttended = (pane: Pane): boolean =>
  [...pane.project.host.attachedClients].some((attached) => attached.focused === pane && !attached.broadcast);

/**
 * Resolves to undefined if it is withdrawn or the pane closes. An answer takes Enter, so that somebody who is already
 * typing to the agent gives none by accident.
 */
export function askInPane<Answer extends string>(pane: Pane, question: Question<Answer>): Promise<Answer | undefined> {
  const { answers, usual, signal } = question;
  const menu = answers.map((answer) => `\x1b[1m[${answer.charAt(0)}]\x1b[22m${answer.slice(1)}`).join(', ');
  let typed = '';
  const draw = () => pane.emulator.write(`\r\x1b[K${menu}, then Enter: ${visibleText(typed)}`);
  return new Promise((resolve) => {
    const finish = (answer?: Answer) => {
      setupOf(pane).question = undefined;
      pane.off('input', read).off('closed', withdraw);
      signal?.removeEventListener('abort', withdraw);
      if (!pane.closed) {
        pane.emulator.write('\r\x1b[K');
        pane.markStarting();
      }
      resolve(answer);
    };
    const withdraw = () => finish();
    const read = (keys: string) => {
      if (keys.startsWith('\x1b') || !isAttended(pane)) return;
      for (const key of keys) {
        if (key === '\r') {
          const answer = typed ? answers.find((one) => one.startsWith(typed.toLowerCase())) : usual;
          if (answer) return finish(answer);
          typed = '';
        } else if (key === '\x7f') typed = typed.slice(0, -1);
        else typed = key < ' ' ? '' : (typed + key).slice(0, MAX_ANSWER_LENGTH);
      }
      draw();
    };
    setupOf(pane).question = { ...question, answer: (given) => finish(answers.find((one) => one === given)) };
    pane.on('input', read).on('closed', withdraw);
    signal?.addEventListener('abort', withdraw);
    draw();
    pane.markWaiting(question.brief);
  });
}

const MARKS = {
  running: '\x1b[1m▸',
  done: '\x1b[32m✓',
  failed: '\x1b[1;31m✗',
  asks: '\x1b[1m?',
  skipped: '\x1b[2m-',
};

/** A step's status, on a line of its own in the pane. */
export function showStep({ emulator }: Pane, status: keyof typeof MARKS, text: string): void {
  const lineBreak = emulator.screen().cursor.x > 0 ? '\r\n' : '';
  emulator.write(`${lineBreak}\x1b[0m${MARKS[status]}\x1b[0m ${text.split('\n').map(visibleText).join('\r\n  ')}\r\n`);
}
