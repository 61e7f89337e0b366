// The two small languages inside an agent's configuration: patterns and command lines.
import { BoundedPattern } from './bounded-pattern.ts';

/** `^` and `$` match at each line. A leading `(?i)` ignores case. */
export function compilePattern(source: string): RegExp {
  return source.startsWith('(?i)') ? new BoundedPattern(source.slice(4), 'im') : new BoundedPattern(source, 'm');
}

const PIECE = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^\s'"\\])/gs;
const WORD = new RegExp(`(?:${PIECE.source})+`, 'gs');

/** Splits at spaces as a shell does, with quotes and backslashes but no expansion. Undefined if a quote is open. */
export function splitCommand(line: string): string[] | undefined {
  if (line.replace(WORD, '').trim()) return undefined;
  const unquote = (_: string, single?: string, double?: string, escaped?: string, plain?: string) =>
    single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain ?? '';
  return (line.match(WORD) ?? []).map((word) => word.replace(PIECE, unquote));
}
