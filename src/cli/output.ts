import { visibleText } from '../terminal/visible-text.ts';

export interface Report {
  json: unknown;
  /** Lines for people. Control characters in them are spelt out. */
  lines?: string[];
  /** Printed exactly as it is, instead of `lines`. */
  raw?: string | Uint8Array;
}

export function print({ json, lines = [], raw }: Report, asJson: boolean): void {
  if (asJson) process.stdout.write(`${JSON.stringify(json)}\n`);
  else process.stdout.write(raw ?? lines.map((line) => `${visibleText(line)}\n`).join(''));
}

/** Lines of aligned columns. The width tables load only when some cell needs them. */
export async function table(rows: string[][]): Promise<string[]> {
  const cells = rows.map((row) => row.map(visibleText));
  const ascii = cells.flat().every((cell) => /^[ -~]*$/.test(cell));
  const widthOf = ascii ? (text: string) => text.length : (await import('string-width')).default;
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => widthOf(row[column] ?? '')))) ?? [];
  const pad = (cell: string, column: number) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}
