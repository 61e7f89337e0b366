import type { App } from '../core/app.ts';
import { CANCEL_KEYS, type Dialog, type DialogView, openDialog } from './dialog.ts';
import { TextField } from './text-field.ts';

export interface Question {
  title: string;
  value: string;
  placeholder?: string;
  /** More than one makes it a box for several lines. */
  rows?: number;
  /** What Enter does. */
  verb?: string;
  /** Gets what had been typed. */
  onCancel?(value: string): void;
}

/** Asks for text. If `answer` fails, the dialog comes back with the text as it was. */
export function ask(app: App, question: Question, answer: (value: string) => unknown): void {
  const { title, rows = 1, verb = 'accept' } = question;
  const field = new TextField(question.value, rows > 1);
  const accept = async (dialog: Dialog) => {
    dialog.close();
    try {
      await answer(field.value);
    } catch (error) {
      app.open(dialog);
      throw error;
    }
  };
  const cancel = (dialog: Dialog) => {
    dialog.close();
    question.onCancel?.(field.value);
  };
  const render = (dialog: Dialog): DialogView => ({
    title,
    cols: rows > 1 ? 76 : 50,
    body: [field.block(rows, question.placeholder)],
    keys: [
      { keys: ['Enter'], does: verb, run: () => accept(dialog) },
      { keys: CANCEL_KEYS, does: 'cancel', run: () => cancel(dialog) },
    ],
    focus: field,
  });
  openDialog(app, render, { keeps: true });
}
