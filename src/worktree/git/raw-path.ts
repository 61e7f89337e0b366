// A raw path holds one character for each byte of a file's name, which need not be UTF-8.

export const fromRaw = (raw: string): string => Buffer.from(raw, 'latin1').toString();

export const toRaw = (path: string): string => Buffer.from(path).toString('latin1');

export const onDisk = (worktree: string, raw: string): Buffer => Buffer.from(`${toRaw(worktree)}/${raw}`, 'latin1');

/** `a/b/c` gives `a/` and `a/b/`. */
export const parentsOf = (path: string): string[] =>
  Array.from(path.matchAll(/\/(?=.)/gs), ({ index }) => path.slice(0, index + 1));

/** Every directory that holds one of these files, at any depth, with a final `/`. */
export function directoriesOf(files: Iterable<string>): Set<string> {
  const innermost = new Set<string>();
  for (const file of files) innermost.add(file.slice(0, file.lastIndexOf('/') + 1));
  innermost.delete('');
  return new Set([...innermost].flatMap((directory) => [...parentsOf(directory), directory]));
}
