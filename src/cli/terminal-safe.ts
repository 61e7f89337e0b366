import { isUtf8 } from 'node:buffer';
import { visibleText } from '../terminal/visible-text.ts';

/** The same bytes in the same encoding, with control characters spelt out. Tabs and line ends stay. */
export function spellOut(bytes: Buffer): Buffer {
  const spell = (text: string) => text.replace(/[^\t\r\n]+|\r(?!\n)/g, visibleText);
  if (isUtf8(bytes)) return Buffer.from(spell(bytes.toString()));
  const lines = bytes.toString('latin1').split(/(?<=\n)/);
  return Buffer.concat(
    lines.map((line) => {
      const raw = Buffer.from(line, 'latin1');
      return isUtf8(raw) ? Buffer.from(spell(raw.toString())) : Buffer.from(spell(line), 'latin1');
    }),
  );
}
