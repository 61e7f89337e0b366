import type { Hunk } from '../../protocol/diff.ts';

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)$/s;

/** Parses the patch of one file. Whatever precedes the first hunk is passed over. */
export function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let lines: Hunk['lines'] | undefined;
  let oldLine = 0;
  let newLine = 0;
  for (const row of patch.split('\n')) {
    const text = row.slice(1);
    const header = row[0] === '@' && HEADER.exec(row);
    if (header) {
      const [, oldStart, oldLines = 1, newStart, newLines = 1, heading = ''] = header;
      oldLine = Number(oldStart);
      newLine = Number(newStart);
      lines = [];
      const sizes = { oldLines: Number(oldLines), newLines: Number(newLines) };
      hunks.push({ oldStart: oldLine, newStart: newLine, ...sizes, heading, lines });
    } else if (row[0] === ' ') lines?.push({ kind: 'context', text, oldLine: oldLine++, newLine: newLine++ });
    else if (row[0] === '-') lines?.push({ kind: 'removed', text, oldLine: oldLine++, newLine: null });
    else if (row[0] === '+') lines?.push({ kind: 'added', text, oldLine: null, newLine: newLine++ });
    else if (row[0] === '\\') {
      const last = lines?.at(-1);
      if (last) last.noNewline = true;
    }
  }
  return hunks;
}

/** The one hunk of a file that was added or deleted whole. */
export function wholeFileHunks(content: string, kind: 'added' | 'removed'): Hunk[] {
  if (content === '') return [];
  const complete = content.endsWith('\n');
  const rows = (complete ? content.slice(0, -1) : content).split('\n');
  const [header, sign] = kind === 'added' ? [`-0,0 +1,${rows.length}`, '+'] : [`-1,${rows.length} +0,0`, '-'];
  return parseHunks(`@@ ${header} @@\n${sign}${rows.join(`\n${sign}`)}${complete ? '' : '\n\\'}`);
}
