import { visibleText } from '../../terminal/visible-text.ts';
import { widthOf } from '../core/compositor/text.ts';

/** Breaks prose between words. Left to Ink, the line after a full one starts with the space; it still cuts long words. */
export function wrapped(text: string, cols: number): string {
  const breakUp = (paragraph: string) => {
    const [first = '', ...words] = visibleText(paragraph).split(' ');
    const lines = [first];
    for (const word of words) {
      const longer = `${lines.at(-1)} ${word}`;
      if (widthOf(longer) <= cols) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  };
  return text.split('\n').flatMap(breakUp).join('\n');
}
