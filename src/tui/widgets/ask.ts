import type { App } from '../core/app.ts';
import type { Overlay } from '../core/widget.ts';
import { drawBox, isCancel } from './box.ts';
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
  const dialog: Overlay = {
    keeps: true,
    draw: (canvas, window, focused) =>
      field.draw(
        canvas,
        drawBox(canvas, window, title, { cols: rows > 1 ? 76 : 50, rows }),
        focused,
        question.placeholder,
      ),
    hints: () => [
      ['Enter', verb],
      ...(rows > 1 ? [['M-Enter', 'new line'] as [string, string]] : []),
      ['Esc', 'cancel'],
    ],
    paste: ({ text }) => field.insert(text),
    async key(name, event) {
      if (name !== 'Enter' && !isCancel(name)) return void field.key(name, event);
      app.close(dialog);
      if (name !== 'Enter') return question.onCancel?.(field.value);
      try {
        await answer(field.value);
      } catch (error) {
        app.open(dialog);
        throw error;
      }
    },
  };
  app.open(dialog);
}
