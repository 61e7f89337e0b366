// Counts, lists, sizes and times, as every part of canopy words them.

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The first few, for a message. */
export function someOf(names: string[], most = 8): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** The first few, a line each, for a dialog. */
export function listOf(items: string[], most = 6): string {
  const more = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most).map((item) => `• ${item}`), ...more].join('\n');
}

export const duration = (seconds: number): string =>
  seconds < 120 ? `${Math.max(0.1, Number(seconds.toFixed(1)))} s` : `${Math.round(seconds / 60)} minutes`;

export function elapsed(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** At most four characters and a unit. */
export function byteSize(bytes: number): string {
  const megabytes = bytes / 2 ** 20;
  if (megabytes < 999.5) return `${Math.round(megabytes)}M`;
  return `${(megabytes / 1024).toFixed(megabytes < 10_188 ? 1 : 0)}G`;
}

export function formatSize(bytes: number): string {
  if (bytes < 2 ** 10) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/** As one line of at most `length` characters, which ends in an ellipsis if it was cut. */
export function abridged(text: string, length: number): string {
  const characters = [...text.replace(/\s+/g, ' ').trim()];
  return (characters.length > length ? [...characters.slice(0, length - 1), '…'] : characters).join('');
}

export const firstLine = (text: string): string => /\S.{0,199}/u.exec(text)?.[0] ?? '';

/** As one word of a command that the user can paste into a shell. */
export const shellWord = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuote(word));

export const shellQuote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Words that say nothing in a name. */
export const FILLERS = new Set(
  `a an the this that these those it its i we you me my our your is are was be to of in on at for from with by as and or
  so please can could would should will let lets s t do does want need like some all hi hey hello`.split(/\s+/),
);
