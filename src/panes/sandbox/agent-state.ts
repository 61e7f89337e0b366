// What a sandbox has of its agent's state. Each folder is a copy that belongs to the worktree, so that no hook, server
// or plugin that is put there runs outside. Only the conversations are the real ones, and logins are kept in step.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import {
  constants,
  cp,
  lstat,
  mkdir,
  open,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Mutex } from 'async-mutex';
import type { Agent } from '../../agents/agent.ts';
import { UserError } from '../../store/errors.ts';
import { exists } from '../../store/paths.ts';
import { matchesName } from '../credentials.ts';
import type { Environment } from '../environment.ts';
import { seedDatabase } from './database.ts';
import { exchangeLogins, type Login } from './logins.ts';
import { moveHomeFile, placeIn } from './places.ts';

/** Anything larger is shown read-only rather than copied. */
const MOST_COPIED = { files: 500, bytes: 16 * 2 ** 20 };

/** The folder, in an agent's own, with the database that its sandboxes share. */
const DATABASES = 'canopy-sandbox';

interface Lists {
  conversations: string[];
  logins: string[];
  scratch: string[];
  login_runs?: string | undefined;
}

const digest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 16);
const makeFolder = (path: string) => mkdir(path, { recursive: true, mode: 0o700 });

/** A socket or a pipe leads to a program outside, so no copy has one. */
const isCopied = (found: Stats | undefined): found is Stats =>
  !!found && (found.isDirectory() || found.isFile() || found.isSymbolicLink());

/** A text that changes with the contents, or undefined if they are too large or there is nothing to copy. */
async function versionOf(top: string): Promise<string | undefined> {
  const paths = [top];
  let [bytes, version] = [0, ''];
  for (const path of paths) {
    // Only the entry itself may be a link, as a dotfiles manager makes it. Any inside it are copied as links.
    const found = await (path === top ? stat : lstat)(path).catch(() => undefined);
    if (!isCopied(found)) continue;
    if (found.isDirectory()) paths.push(...(await readdir(path)).map((name) => join(path, name)));
    bytes += found.size;
    version += `${path} ${found.size} ${found.mtimeMs}\n`;
    if (paths.length > MOST_COPIED.files || bytes > MOST_COPIED.bytes) return undefined;
  }
  return version ? digest(version) : undefined;
}

async function refuseLink(path: string): Promise<string> {
  if (!(await lstat(path).catch(() => undefined))?.isSymbolicLink()) return path;
  throw new UserError(`${path} is a symbolic link where the sandbox needs a folder or file of its own. Remove it.`);
}

/** An agent and its servers start together, and have the same copies. */
const seeding = new Mutex();

class StateCopies {
  readonly mounts: string[] = [];
  readonly logins: Login[] = [];
  /** The real folders that are mounted. */
  readonly shown: string[] = [];

  constructor(private readonly store: string) {}

  /** A sandbox can write in this folder, and cannot replace it. So only its own entries are ever named from outside. */
  copyOf(real: string): string {
    return join(this.store, digest(real));
  }

  /** Replaces the copy's entry when the real one has changed, and otherwise leaves what the agent has made of it. */
  seed(source: string, real: string, name: string, version: string): Promise<void> {
    return seeding.runExclusive(() => this.replaceIfOlder(source, real, name, version));
  }

  private async replaceIfOlder(source: string, real: string, name: string, version: string): Promise<void> {
    const target = join(this.copyOf(real), name);
    const mark = join(this.store, `${digest(target)}.version`);
    if ((await readFile(mark, 'utf8').catch(() => '')) === version) return;
    const [draft, old] = [`${mark}.new`, `${mark}.old`];
    for (const path of [draft, old]) await rm(path, { recursive: true, force: true });
    const filter = (path: string) => lstat(path).then(isCopied, () => false);
    await cp(await realpath(source), draft, { recursive: true, verbatimSymlinks: true, filter });
    await rename(target, old).catch(() => {});
    await rename(draft, target);
    await rm(old, { recursive: true, force: true });
    await writeFile(mark, version);
  }

  /** `isShared` says that the real folder is mounted here, as a folder of conversations is. */
  async add(real: string, lists: Lists, isShared = lists.conversations.includes('.')): Promise<void> {
    const copy = this.copyOf(real);
    await Promise.all([makeFolder(real), makeFolder(copy)]);
    this.mounts.push('--bind', isShared ? real : copy, real);
    if (isShared) this.shown.push(real);
    const pointAt = (name: string) => refuseLink(join(isShared ? real : copy, name));
    const listed = [...lists.conversations, ...lists.logins, ...lists.scratch].filter((name) => name !== '.');
    const parents = new Set(listed.flatMap((name) => /^([^/]+)\//.exec(name)?.[1] ?? []));
    const own = (names: string[]) => names.filter((name) => name !== '.' && !name.includes('/'));

    for (const name of isShared ? [] : await readdir(real)) {
      if (parents.has(name) || matchesName(own(listed), name) || name.endsWith('.lock')) continue;
      const source = join(real, name);
      const version = await versionOf(source);
      if (version) await this.seed(source, real, name, version);
      else if ((await stat(source).catch(() => undefined))?.isDirectory()) {
        await pointAt(name);
        this.mounts.push('--ro-bind', source, source);
        this.shown.push(source);
      }
    }
    for (const name of new Set([...own(lists.conversations), ...parents])) {
      await pointAt(name);
      const below = (names: string[]) =>
        names.flatMap((each) => (each.startsWith(`${name}/`) ? each.slice(name.length + 1) : []));
      const inner = {
        conversations: below(lists.conversations),
        logins: below(lists.logins),
        scratch: below(lists.scratch),
      };
      await this.add(join(real, name), { ...lists, ...inner }, isShared || lists.conversations.includes(name));
    }
    for (const name of own(lists.logins)) {
      this.logins.push({ real: join(real, name), copy: join(copy, name), runs: lists.login_runs });
      if (!isShared) continue;
      for (const path of [await pointAt(name), await refuseLink(join(copy, name))]) {
        const file = await open(path, constants.O_CREAT | constants.O_EXCL | constants.O_WRONLY, 0o600).catch(() => {});
        await file?.writeFile('{}').finally(() => file.close());
      }
      this.mounts.push('--bind', join(copy, name), join(real, name));
    }
    for (const name of isShared ? own(lists.scratch) : []) {
      await Promise.all([makeFolder(await pointAt(name)), makeFolder(join(copy, name))]);
      this.mounts.push('--bind', join(copy, name), join(real, name));
    }
  }
}

/** `store` is the worktree's folder of copies. Returns the mounts, and the variables that the agent needs with them. */
export async function agentState(agent: Agent | undefined, home: string, env: Environment, store: string) {
  const folders = agent?.privateState.map((place) => placeIn(home, env, place)) ?? [];
  // Nothing is known of what such an agent keeps where.
  if (!agent?.sandboxState.length)
    return {
      mounts: [] as string[],
      shown: [] as string[],
      writable: folders,
      variables: await moveHomeFile(agent, home, env),
    };

  const copies = new StateCopies(store);
  const variables: Environment = {};
  for (const real of folders) {
    const lists = agent.sandboxState.findLast(({ folder }) => placeIn(home, env, folder) === real);
    const { conversations = [], logins = [], scratch = [], login_runs, database } = lists ?? {};
    const apart = agent.homeFile && !conversations.includes('.') ? [agent.homeFile.name] : [];
    await copies.add(real, {
      conversations: [...conversations, ...(database ? [DATABASES] : [])],
      scratch: [...scratch, ...apart, ...(database ? [`${database.name}*`] : [])],
      logins,
      login_runs,
    });
    if (!database) continue;
    const own = join(real, DATABASES, database.name);
    await seeding.runExclusive(() => seedDatabase(resolve(real, env[database.variable] || database.name), own));
    variables[database.variable] = own;
  }
  const [{ homeFile }, [first]] = [agent, folders];
  if (homeFile && first) {
    const sources = [...(env[homeFile.variable] ? [] : [home]), first].map((folder) => join(folder, homeFile.name));
    const found = await Promise.all(sources.map(exists));
    const source = sources.find((_, index) => found[index]);
    // The agent rewrites this file all the time, so a second copying would only undo what was chosen inside.
    if (source) await copies.seed(source, first, homeFile.name, 'once');
    variables[homeFile.variable] = first;
  }
  await exchangeLogins(store, copies.logins);
  return { mounts: copies.mounts, shown: copies.shown, writable: [], variables };
}
