// A program that prints line by line takes its prompt away for the whole turn. Where it stops says why it has stopped.
import type { Cursor } from '../../terminal/screen.ts';
import { finalMenu, openQuestion } from './dialog.ts';
import type { Line } from './line.ts';
import { YES_OR_NO } from './wording.ts';

export type Lull = 'question' | 'pause';

/** Not any label with a colon: `Assistant: ` stands there until the first word of the answer comes. */
const REQUEST = /^\W*(please )?(enter|type|choose|select|pick)\b.*:$/i;

export function lullOf(lines: readonly Line[], cursor: Cursor): Lull | undefined {
  const text = lines[cursor.y]?.text ?? '';
  const asks = text
    ? openQuestion(lines, cursor) || REQUEST.test(text)
    : YES_OR_NO.test(lines[cursor.y - 1]?.text ?? '');
  if (asks || finalMenu(lines) !== undefined) return 'question';
  return cursor.visible && /^$|(…|\.\.\.)$/.test(text) ? 'pause' : undefined;
}
