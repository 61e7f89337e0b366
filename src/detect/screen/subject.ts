// Finds what a dialog asks about: the command, or the file. In doubt it takes too much, so as to hide nothing.
import { dedent, isEdge } from './line.ts';

export interface Subject {
  /** `path` is a path that the dialog merely mentions, as opposed to the file that it would `edit`. */
  kind: 'command' | 'edit' | 'path';
  text: string;
  /** The rows of the dialog's body that it is on. */
  rows: string[];
}

const FILE = /(?<=^|[\s(`'"])((?:[\w.~@-]*\/)+[\w@-]*[a-z.][\w.@-]*|[\w-]+\.[a-z]\w{0,4})(?=[\s)`'"?,:]|$)/gi;
const DIFF_LINE = /^\s*(\d+ +([-+]|\d* ?\S)|\d+$|@@ |[-+]{3} |…\s+…)/;
const ABOUT_FILES = /\b(edit|edits|editor|write|writing|writefile|create|overwrite|patch|change|changes|read)\b/i;
const ABOUT_COMMANDS = /\b(command|commands|shell|bash|execute|execution)\b|^\W*run\b/i;
const SHELL_SIGN = /^\s*\$ (?=\S)/;
const LABEL = /^\W*(?:will run|(?:shell |bash )?command|run|running|execute|executing|cmd): +(?=\S)/i;
const TOOL_CALL = /^\W*(?:bash|shell|run\w*|exec\w*)\((.*)\)$/i;
/** A program wraps its text at most this far from the right edge. */
const WRAP_MARGIN = 6;
const INNER_EDGE = /^\s*[╭╰┌└╌]/;
/** A line that stands for lines that were left out. */
export const OMISSION =
  /^\W*((first|last) )?\d+ ((more|hidden)\b|lines?( hidden)?\s*(\]|\)|…|\.\.\.|$))|^\W*truncated\b|[[(]truncated[\])]|^\s*(…|[▲▼])$/i;

const indent = (text: string) => text.search(/\S/);
const isQuestion = (text: string) => /^\W*\p{Lu}.*\?(\s*[[(].*)?$/u.test(text);

const speaksOfCommand = (body: readonly string[]): boolean => body.some((text) => ABOUT_COMMANDS.test(text));

function command(rows: readonly string[], lead?: RegExp): Subject | undefined {
  const shown = rows.filter((text) => !OMISSION.test(text));
  const [first = '', ...rest] = shown;
  const start = lead?.exec(first)?.[0].length;
  const lines = start ? [first.slice(start), ...dedent(rest, true)] : dedent(shown);
  const text = lines.join('\n').trim();
  return text ? { kind: 'command', text, rows: shown.filter(Boolean) } : undefined;
}

/** The rows from `from` on that are indented by at least `margin`, up to a question that follows them. */
function block(body: readonly string[], from: number, margin: number): string[] {
  const asking = body.findLastIndex(isQuestion);
  const ends = (text: string, y: number) =>
    y > from && text !== '' && (indent(text) < margin || (y === asking && !body.slice(y + 1).some(Boolean)));
  const end = body.findIndex(ends);
  return body.slice(from, end < 0 ? undefined : end).filter((text) => !isEdge(text));
}

function inInnerFrame(body: readonly string[]): Subject | undefined {
  const from = body.findIndex((text, y) => y > 0 && INNER_EDGE.test(text));
  if (from < 0) return undefined;
  const to = body.findLastIndex((text) => INNER_EDGE.test(text));
  // Of a frame with one edge off screen, the inside is known only if a mark shows where it breaks off.
  const end = to > from ? to : body.findIndex((text, y) => y > from && OMISSION.test(text));
  if (end < 0) return undefined;
  const rows = body.slice(from + 1, end);
  if (rows.some(Boolean)) return command(rows, SHELL_SIGN);
  // In a low pane the frame is left empty, and only the heading above it names the command.
  return command(
    body.slice(from - 1, from).filter((text) => /^\s*\? \S+ {2}/.test(text)),
    /^\s*\? \S+ {2}/,
  );
}

/** `bounded` says that the body holds nothing but the dialog. If not, earlier commands may stand above it. */
function afterSign(body: readonly string[], bounded: boolean): Subject | undefined {
  for (const lead of [SHELL_SIGN, LABEL]) {
    const starts = (text: string, y: number) => lead.test(text) && (bounded || !lead.test(body[y - 1] ?? ''));
    const at = bounded ? body.findIndex(starts) : body.findLastIndex(starts);
    if (at >= 0) return command(block(body, at, indent(body[at] ?? '') + Number(lead === LABEL)), lead);
  }
  const heading = body.findIndex((text) => /^\s*command:$/i.test(text));
  return heading < 0 ? undefined : command(block(body, heading, indent(body[heading] ?? '')).slice(1));
}

/** A paragraph that is set further in than the dialog's own words. */
function setIn(body: readonly string[], bounded: boolean): Subject | undefined {
  const words = body.findLast(isQuestion) ?? body.find((text) => text && !isEdge(text) && !/^\s{2}/.test(text));
  const margin = words === undefined ? Math.min(...body.filter(Boolean).map(indent)) : indent(words);
  const starts = (text: string, y: number) =>
    y > 0 && indent(text) > margin && !isEdge(text) && (!body[y - 1] || /[:?]$/.test(body[y - 1] ?? ''));
  const at = bounded ? body.findIndex(starts) : body.findLastIndex(starts);
  if (at < 0) return undefined;
  // Some programs set in only a command's first row, and start its further rows at the margin.
  const end = body.findIndex((text, y) => y > at && (!text || isEdge(text) || isQuestion(text)));
  const isFurtherRow = (text: string, y: number) => y > at && (end < 0 || y < end) && indent(text) <= margin;
  const lead = ' '.repeat(indent(body[at] ?? ''));
  const aligned = body.map((text, y) => (isFurtherRow(text, y) ? lead + text.trimStart() : text));
  return command(block(aligned, at, margin + 1));
}

/** The paths that the dialog names outside its diff. Of two names for one file, it takes the longer. */
function files(body: readonly string[], kind: Subject['kind']): Subject | undefined {
  const diff = body.findIndex((text) => DIFF_LINE.test(text));
  const isOwn = (text: string, y: number) => diff < 0 || y < diff || isQuestion(text) || /^\s*\p{Lu}\w+: /u.test(text);
  const rows = body.filter((text, y) => !DIFF_LINE.test(text) && isOwn(text, y) && text.search(FILE) >= 0);
  const paths = [...new Set(rows.flatMap((text) => text.match(FILE) ?? []))].filter((path) => !/^\/\w+$/.test(path));
  const isPartOfAnother = (path: string) =>
    paths.some((other) => other !== path && (other.endsWith(`/${path}`) || other.startsWith(`${path}/`)));
  const text = paths.filter((path) => !isPartOfAnother(path)).join('\n');
  return text ? { kind, text, rows } : undefined;
}

/** Puts together a path that has wrapped, whose parts would otherwise pass for several files. */
function withWholePaths(body: readonly string[], width: number): string[] {
  const rows: string[] = [];
  for (const [y, text] of body.entries()) {
    const above = body[y - 1] ?? '';
    const part = /^\s*(\/?[^\s/-]*[/-]?)\S*$/.exec(text)?.[1];
    const isFull = part && above.length + part.length > width - WRAP_MARGIN;
    // A row that starts as the path above does is the next in a list.
    const path = /\S*\/\S*$/.exec(rows.at(-1) ?? '')?.[0];
    const goesOn = isFull && path && !path.startsWith(part) && !isEdge(text) && !DIFF_LINE.test(text);
    rows.push(goesOn ? `${rows.pop()}${text.trim()}` : text);
  }
  return rows;
}

function inWords(body: readonly string[]): Subject | undefined {
  const row = body.findLast((text) => TOOL_CALL.test(text) || (isQuestion(text) && /`.+`/.test(text)));
  const text = row && (TOOL_CALL.exec(row) ?? /`(.+)`/.exec(row))?.[1];
  return row && text ? { kind: 'command', text, rows: [row] } : undefined;
}

/** The paragraph next to a question about a command. */
function besideQuestion(body: readonly string[], hasStart: boolean): Subject | undefined {
  const at = body.findLastIndex(isQuestion);
  if (!ABOUT_COMMANDS.test(body[at] ?? '')) return undefined;
  const below = body.slice(at + 1).filter((text) => !isEdge(text));
  if (below.some(Boolean))
    return below.some((text) => /^\s*\p{Lu}\w+( \w+){0,2}: /u.test(text)) ? undefined : command(below);
  const above = dedent(body.slice(0, at).map((text) => (isEdge(text) ? '' : text)));
  return hasStart ? command(above.slice(above.lastIndexOf('') + 1)) : undefined;
}

/** What follows a line that announces a command, as "I will run this command:" does. */
function announced(body: readonly string[]): Subject | undefined {
  const at = body.findLastIndex((text) => text.endsWith(':') && /\bcommands?\b/i.test(text) && !isQuestion(text));
  return at < 0 ? undefined : command(block(body, at, 0).slice(1));
}

/** `hasStart` says that the dialog's first line is on screen. */
export function subjectOf(
  body: readonly string[],
  bounded: boolean,
  hasStart: boolean,
  width: number,
): Subject | undefined {
  const own = body.filter((text) => text && !isEdge(text));
  const headings = [...own.slice(0, bounded ? 3 : 0), ...own.filter(isQuestion).slice(-1)].filter(
    (text) => !DIFF_LINE.test(text),
  );
  const isEdit = headings.some((text) => ABOUT_FILES.test(text.replace(FILE, ''))) && !speaksOfCommand(headings);
  const edited =
    isEdit && !body.some((text) => SHELL_SIGN.test(text)) ? files(withWholePaths(body, width), 'edit') : undefined;
  const found = edited ?? inInnerFrame(body) ?? afterSign(body, bounded) ?? inWords(body) ?? setIn(body, bounded);
  return found ?? besideQuestion(body, hasStart) ?? announced(body) ?? files(withWholePaths(body, width), 'path');
}
