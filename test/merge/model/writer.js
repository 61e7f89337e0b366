// Somebody who saves files. Each save is one line that exists nowhere else, so it can be looked for after any merge.
import {
  closeSync,
  constants,
  existsSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

/** Only a whole line counts, so a file that was cut short has lost its save. */
export const SAVE_PATTERN = 'save [0-9]+ x* end';
/** Every fifth save takes more than one block of the disk. */
const LONG = 5000;

export const savesIn = (text) =>
  (text.match(new RegExp(SAVE_PATTERN, 'g')) ?? []).map((line) => Number(line.split(' ')[1]));

/** Each reports what it is about to overwrite, and throws unless the whole line was written. */
const WAYS = {
  'in place'(path, line, overwrites) {
    // One descriptor reads and writes, since the name may be another file's a moment later.
    const file = openSync(path, constants.O_RDWR | constants.O_CREAT);
    try {
      overwrites(readFileSync(file, 'utf8'));
      ftruncateSync(file);
      for (let at = 0; at < line.length; ) at += writeSync(file, line.slice(at), at);
    } finally {
      closeSync(file);
    }
  },
  'by append': (path, line) => writeFileSync(path, line, { flag: 'a' }),
  'by rename'(path, line, overwrites) {
    const draft = `${path}.draft`;
    try {
      writeFileSync(draft, line);
      if (existsSync(path)) overwrites(readFileSync(path, 'utf8'));
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  },
};

export const WAYS_TO_SAVE = Object.keys(WAYS);

export class Writer {
  count = 0;

  /** Returns the saves that it overwrote, and its own unless the disk was full or the checkout had gone. */
  save(checkout, file, way) {
    const number = ++this.count;
    const path = join(checkout, file);
    const overwritten = [];
    try {
      if (dirname(file) !== '.' && !existsSync(dirname(path))) mkdirSync(dirname(path));
      const line = `save ${number} ${'x'.repeat(number % 5 ? 1 : LONG)} end\n`;
      WAYS[way](path, line, (text) => overwritten.push(...savesIn(text)));
      return { saved: number, overwritten };
    } catch (error) {
      if (!['ENOSPC', 'ENOENT'].includes(error.code)) throw error;
      return { overwritten };
    }
  }
}
