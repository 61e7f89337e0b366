/** Lines with their line feeds, so that joining them gives the same bytes back. */
export function splitLines(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(0x0a, start) + 1 || bytes.length;
    lines.push(bytes.subarray(start, end));
    start = end;
  }
  return lines;
}

export function formatSize(bytes: number): string {
  if (bytes < 2 ** 10) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}
