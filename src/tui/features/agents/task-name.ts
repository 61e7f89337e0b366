import { replaceSecrets } from '../../../text/secrets.ts';
import { FILLERS } from '../../../text/words.ts';

const MAX_WORDS = 3;
const MAX_LENGTH = 24;
/** A branch's name is pushed for others to see, so addresses and short keys stay out of it, as well as secrets. */
const PRIVATE = /\S+(:\/\/|@)\S+|(?=[\w+=-]*\d)[\w+=-]{16,}/g;

/** Makes a short name of a task's first words: "Fix the failing cart test" gives `fix-failing-cart`. */
export function nameForTask(task: string): string | undefined {
  const text = replaceSecrets(task.trimStart().slice(0, 500), ' ').replace(PRIVATE, ' ').toLowerCase();
  const [first, ...more] = text.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu)?.filter((word) => !FILLERS.has(word)) ?? [];
  if (!first) return undefined;
  let name = [...first].slice(0, MAX_LENGTH).join('');
  for (const word of more.slice(0, MAX_WORDS - 1)) {
    if (name.length + word.length >= MAX_LENGTH) break;
    name += `-${word}`;
  }
  return name;
}
