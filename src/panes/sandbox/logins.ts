// Keeps an agent's login the same inside a sandbox and outside. A refreshed token replaces the old one, so a copy that
// fell behind would sign the other side out. Agents save these files by renaming, which a mounted file does not allow.
import { createHash, randomUUID } from 'node:crypto';
import { constants, open, readFile, realpath, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Mutex } from 'async-mutex';
import { z } from 'zod';
import { compilePattern } from '../../agents/patterns.ts';
import { writeAtomically } from '../../store/stored-file.ts';

const MOST_BYTES = 2 ** 20;

const login = z.object({
  real: z.string(),
  copy: z.string(),
  /** Matches a `key=value` in the file that would make the agent run something. */
  runs: z.string().optional(),
  /** The digest of what both had when they last agreed. */
  agreed: z.string().optional(),
});
const listing = z.object({ version: z.literal(1), logins: z.array(login) });

export type Login = z.infer<typeof login>;

export async function loginsIn(store: string): Promise<Login[]> {
  try {
    return listing.parse(JSON.parse(await readFile(join(store, 'logins.json'), 'utf8'))).logins;
  } catch {
    return [];
  }
}

const save = (store: string, logins: Login[]) =>
  writeAtomically(join(store, 'logins.json'), JSON.stringify({ version: 1, logins }));

/** The sandbox may have put a link or a pipe in the file's place. */
async function withPlainFile<T>(
  path: string,
  flags: number,
  use: (file: Awaited<ReturnType<typeof open>>) => Promise<T>,
) {
  const file = await open(path, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK, 0o600).catch(() => undefined);
  try {
    const found = await file?.stat();
    return file && found?.isFile() && found.size <= MOST_BYTES ? await use(file) : undefined;
  } finally {
    await file?.close();
  }
}

/** Each `key=value` in a JSON text that matches `runs`, or undefined if it is not JSON, as when it is half written. */
function commandsIn(text: string, runs: string | undefined): string[] | undefined {
  const found: string[] = [];
  try {
    JSON.parse(text, (key, value) => {
      if (typeof value === 'string' && runs && compilePattern(runs).test(`${key}=${value}`))
        found.push(`${key}=${value}`);
      return value;
    });
    return found;
  } catch {
    return undefined;
  }
}

const digest = (text: string) => createHash('sha256').update(text).digest('hex');

async function exchange({ real, copy, runs, agreed }: Login): Promise<string | undefined> {
  const target = await realpath(real).catch(() => real);
  const [ours, theirs] = await Promise.all(
    [target, copy].map((path) => withPlainFile(path, constants.O_RDONLY, (file) => file.readFile('utf8'))),
  );
  if (ours === theirs) return ours && digest(ours);
  if (ours !== undefined && (digest(ours) !== agreed || theirs === undefined)) {
    await withPlainFile(copy, constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC, (file) =>
      file.writeFile(ours),
    );
    return digest(ours);
  }
  // A login that is as it was, and has gone outside, was signed out of.
  if (theirs === undefined || digest(theirs) === agreed) return agreed;
  const allowed = commandsIn(ours ?? '{}', runs) ?? [];
  if (!commandsIn(theirs, runs)?.every((command) => allowed.includes(command))) return agreed;
  // A rename would take away the mount that covers the real file in a folder which sandboxes share.
  if (ours !== undefined) await writeFile(target, theirs);
  else {
    const draft = `${target}.${randomUUID()}`;
    await writeFile(draft, theirs, { mode: 0o600 });
    await rename(draft, target);
  }
  return digest(theirs);
}

/** Exchanges run one at a time, since every sandbox of an agent has the same real file. */
const exchanging = new Mutex();

/** Brings a worktree's logins into step. Those in `wanted` are among them from now on. */
export const exchangeLogins = (store: string, wanted: Login[] = []): Promise<void> =>
  exchanging.runExclusive(async () => {
    const before = await loginsIn(store);
    const added = wanted.filter(({ copy }) => !before.some((each) => each.copy === copy));
    const after = await Promise.all(
      [...before, ...added].map(async (each) => ({ ...each, agreed: await exchange(each) })),
    );
    if (JSON.stringify(after) !== JSON.stringify(before)) await save(store, after);
  });
