import { distance } from 'fastest-levenshtein';

/** The choice that a mistyped word was most likely meant to be. */
export function nearest(word: string, choices: Iterable<string>): string | undefined {
  const gap = (choice: string) => distance(word.toLowerCase(), choice.toLowerCase());
  const [best] = [...choices].sort((a, b) => gap(a) - gap(b));
  return best !== undefined && gap(best) <= Math.max(2, word.length / 3) ? best : undefined;
}
