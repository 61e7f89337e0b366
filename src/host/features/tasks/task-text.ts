import { maskText } from '../../../panes/masking.ts';
import { MAX_TASK_LENGTH } from '../../../protocol/pane-info.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { redact, redactProse } from '../timeline/index.ts';

/** Credentials are hidden before a prompt is cut to a task's length, since the cut could split one. */
const MAX_REDACTED_LENGTH = 20_000;

/** Returns a text as a task holds it: trimmed, cut to length, and with no control character but line breaks. */
export function tidied(text: string): string | null {
  const lines = text.trim().split(/\r\n?|\n/);
  const plain = lines.map((line) => visibleText(line.replaceAll('\t', ' ')).trimEnd()).join('\n');
  if (plain.length <= MAX_TASK_LENGTH) return plain || null;
  return `${plain.slice(0, MAX_TASK_LENGTH - 1).replace(/\p{Surrogate}$/u, '')}…`;
}

/** Hides the credentials that the host knows by now. */
export const maskedTask = (task: string | null | undefined): string | null => tidied(maskText(task ?? ''));

/** A prompt is stored, and may become a commit's message or a pull request's title, so it holds no credentials. */
export const keptPrompt = (prompt: string): string | null =>
  tidied(redact(redactProse(prompt.trimStart().slice(0, MAX_REDACTED_LENGTH))));

/** Whether a text is for the agent's own program, as `/clear`, `/model opus` and `!ls` are, and so is no task. */
export const isAgentCommand = (text: string): boolean => /^(\/[\w:-]+( +\S+)?$|!)/.test(text);
