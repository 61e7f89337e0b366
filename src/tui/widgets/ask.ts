import type { App } from '../core/app.ts';
import { CANCEL_KEYS, openDialog } from './dialog.ts';
import { TextField } from './text-field.ts';

export interface Question {
  title: string;
  value: string;
  placeholder?: string;
  /** More than one makes it a box for several lines. */
  rows?: number;
  /** What Enter does. */
  verb?: string;
}

/** Asks for text. If `answer` fails, the dialog comes back with the text as it was. */
export function ask(app: App, question: Question, answer: (value: string) => unknown): void {
  const { title, rows = 1, verb = 'accept' } = question;
  const field = new TextField(question.value, rows > 1);
  const accept = async () => {
    dialog.close();
    try {
      await answer(field.value);
    } catch (error) {
      app.open(dialog);
      throw error;
    }
  };
  const keys = [
    { keys: ['Enter'], does: verb, run: accept },
    { keys: CANCEL_KEYS, does: 'cancel' },
  ];
  const view = { title, cols: rows > 1 ? 76 : 50, body: [field.block(rows, question.placeholder)], keys, focus: field };
  const dialog = openDialog(app, () => view, { keeps: true });
}
