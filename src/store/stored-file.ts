import { access, mkdir, open, readFile, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { codeOf, messageOf } from './errors.ts';

export interface Format<Value> {
  version: number;
  schema: z.ZodType<Value>;
  /** For each older version, a function that converts its content to the next version. */
  steps?: Record<number, (stored: Record<string, unknown>) => Record<string, unknown>>;
}

const versionOf = (stored: unknown): number => {
  const version = (stored as { version?: unknown } | null)?.version;
  return Number.isInteger(version) ? (version as number) : 0;
};

export const isNewer = (stored: unknown, format: Format<unknown>): boolean => versionOf(stored) > format.version;

/** Takes parsed JSON of this or an older version through the format's steps, and checks it. Throws if it is damaged. */
export function upgrade<Value>(stored: unknown, format: Format<Value>): Value {
  let content = stored as Record<string, unknown>;
  for (let version = versionOf(stored); version !== format.version; version++) {
    const step = format.steps?.[version];
    if (!step) throw new Error('it has no known version');
    content = step(content);
  }
  const { data, error } = format.schema.safeParse(content);
  if (error) throw new Error(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
  return data;
}

/** Readers see the old content or the new, never a part, even across a power cut. */
export async function writeAtomically(path: string, content: string | Uint8Array, mode = 0o600): Promise<void> {
  const draft = `${path}.new`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  // A draft that is there already may be a link to somebody else's file.
  await rm(draft, { force: true });
  const file = await open(draft, 'wx', mode);
  try {
    await file.writeFile(content);
    await file.datasync();
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}

export const fromNewerCanopy = (path: string): string =>
  `${path} is from a newer canopy. It is left untouched, and nothing is saved to it. Upgrade to use it.`;

export function couldNotSave(path: string, error: unknown): string {
  const full = ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '');
  const cause = full ? 'The disk is full. Free some space' : `Saving failed (${messageOf(error)}). Check the disk`;
  return `${cause}; panes keep running. Not saved: ${path}`;
}

/** Keeps an unreadable file under another name, and says so. False if it is still in the way. */
export async function setAside(path: string, reason: string, warn: (message: string) => void): Promise<boolean> {
  const aside = `${path}.bad-${Date.now()}`;
  try {
    await rename(path, aside);
    warn(`Could not read ${path} (${reason}). It is kept as ${aside}.`);
    return true;
  } catch {
    warn(`Could not read ${path} (${reason}). It is left untouched; check its permissions.`);
    return false;
  }
}

const RETRY_MS = 2000;

/** The files whose latest value is not on disk yet, each with a way to try again and the last failure, if any. */
const unsaved = new Map<object, { retry(): Promise<boolean>; failure?: string }>();

/** For each file that has been read or written, by its path, a function that writes it again. */
const rewriters = new Map<string, () => Promise<unknown>>();

/** Writes every stored file that is behind, or has been deleted. Returns a message for each one that still is. */
export async function saveAgain(): Promise<string[]> {
  await Promise.all([...rewriters].map(([path, rewrite]) => access(path).catch(rewrite)));
  await Promise.all([...unsaved.values()].map(({ retry }) => retry()));
  return [...unsaved.values()].flatMap(({ failure }) => failure ?? []);
}

/** A private, versioned JSON file. It is read as untrusted, and trouble with it is a warning, never a crash. */
export class StoredFile<Value extends object> {
  private writing = Promise.resolve(true);
  private next: { value: Value; written: Promise<boolean> } | undefined;
  private latest: Value | undefined;
  private lastText: string | undefined;
  private mustNotWrite = false;
  private retryTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly path: string,
    private readonly format: Format<Value>,
    private readonly warn: (message: string) => void,
  ) {}

  /** An older version is upgraded in memory. Its file stays as it is until a save replaces it, whole. */
  async load(): Promise<Value | undefined> {
    try {
      const stored = JSON.parse(await readFile(this.path, 'utf8'));
      if (isNewer(stored, this.format)) {
        this.mustNotWrite = true;
        this.warn(fromNewerCanopy(this.path));
        return undefined;
      }
      const value = upgrade(stored, this.format);
      this.remember(value);
      return value;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.mustNotWrite = !(await setAside(this.path, messageOf(error), this.warn));
      return undefined;
    }
  }

  /** Resolves to whether this value, or a later one, is on disk. Saves that pile up are merged, and failed ones retried. */
  save(value: Value): Promise<boolean> {
    clearTimeout(this.retryTimer);
    this.remember(value);
    if (!this.mustNotWrite) unsaved.set(this, { ...unsaved.get(this), retry: () => this.save(value) });
    if (this.next) {
      this.next.value = value;
      return this.next.written;
    }
    this.writing = this.writing.then((lastWorked) => {
      const latest = this.next?.value ?? value;
      this.next = undefined;
      return this.write(latest, lastWorked);
    });
    this.next = { value, written: this.writing };
    return this.writing;
  }

  private remember(value: Value): void {
    this.latest = value;
    rewriters.set(this.path, () => {
      this.lastText = undefined;
      return this.save(this.latest ?? value);
    });
  }

  private async write(value: Value, warnOnFailure: boolean): Promise<boolean> {
    if (this.mustNotWrite) return false;
    const text = `${JSON.stringify({ version: this.format.version, ...value })}\n`;
    try {
      if (text !== this.lastText) await writeAtomically(this.path, text);
      this.lastText = text;
      if (!this.next) unsaved.delete(this);
      return true;
    } catch (error) {
      const failure = couldNotSave(this.path, error);
      if (warnOnFailure) this.warn(failure);
      const entry = unsaved.get(this);
      if (entry) entry.failure = failure;
      if (entry && !this.next) this.retryTimer = setTimeout(entry.retry, RETRY_MS).unref();
      return false;
    }
  }
}
