// Points the variables that lead into another checkout at a worktree, so that the worktree runs its own code.
import { access, readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { type Counterpart, counterpartsIn } from './checkout-paths.ts';
import { isCredential, LOADER_STATE } from './credentials.ts';
import type { Environment } from './environment.ts';

const NEVER_MOVED = /^(CANOPY_.*|HOME|SHELL|TMPDIR|SSH_AUTH_SOCK)$/;
/** These name the files that a user signs in with, which are seldom committed and are not the project's code. */
const SIGN_IN_FILE =
  /CERT|ASKPASS$|CA_?(BUNDLE|INFO)|(KEY|TOKEN|CREDENTIALS|PASS|PASSWORD|SECRET)_?(FILE|PATH)?$|^(KUBECONFIG|AWS_CONFIG_FILE|CLOUDSDK_CONFIG|DOCKER_CONFIG|NETRC|GIT_CONFIG_(GLOBAL|SYSTEM)|GIT_SSH(_COMMAND)?|RSYNC_RSH|GNUPGHOME|PASSWORD_STORE_DIR|(GH|GLAB|AZURE)_CONFIG_DIR|NPM_CONFIG_(USER|GLOBAL)CONFIG|(PIP|TF_CLI)_CONFIG_FILE|PGSERVICEFILE|REGISTRY_AUTH_FILE)$/;

/** A path may begin a value, an entry of a list, an option's argument as in `-I/x`, or a `file://` URL's path. */
const PATH_START = `(?<=^|[\\s:=,;"'(@]|//|(?:^|\\s)-[A-Za-z]{1,8})`;
const PATH_END = `(?=$|[/\\s:,;"')])`;
const PATH_IN_TEXT = new RegExp(`${PATH_START}/(?!/)[^\\s:,;"')]+`, 'g');

const exists = (path: string) =>
  access(path).then(
    () => true,
    () => false,
  );

type Finder = ReturnType<typeof counterpartsIn>;

async function movedValue(value: string, find: Finder, homes: string[]): Promise<string> {
  const entries = value.split(delimiter).filter((entry) => entry.startsWith('/'));
  const paths = [...new Set([...entries, ...(value.match(PATH_IN_TEXT) ?? [])])];
  const found = await Promise.all(
    paths.map(async (path): Promise<Counterpart[]> => {
      const counterpart = await find(path);
      // Where the home itself is a checkout, as with dotfiles, every tool of the user's lies in it.
      if (counterpart && !homes.some((home) => `${home}/`.startsWith(join(counterpart[0], '/')))) return [counterpart];
      // `/code/app copy` is a folder of its own, and not `/code/app` followed by a word.
      return path.includes(' ') && (await exists(path)) ? [[path, path]] : [];
    }),
  );
  const moves = new Map(found.flat().sort(([a], [b]) => b.length - a.length));
  if (moves.size === 0) return value;
  const folders = [...moves.keys()].map((folder) => folder.replace(/\W/g, '\\$&')).join('|');
  // Git's directory is shared, and a worktree has only a file in its place.
  const pattern = new RegExp(`${PATH_START}(?:${folders})${PATH_END}(?!/\\.git${PATH_END})`, 'g');
  return value.replace(pattern, (folder) => moves.get(folder) ?? folder);
}

/** Returns the folders that a Python environment imports from because of `pip install -e` and the like. */
async function editableFolders(prefix: string): Promise<string[]> {
  const namesIn = (folder: string) => readdir(folder).catch(() => []);
  const folders: string[] = [];
  for (const python of (await namesIn(join(prefix, 'lib'))).filter((name) => name.startsWith('python'))) {
    const site = join(prefix, 'lib', python, 'site-packages');
    for (const name of (await namesIn(site)).filter((name) => /\.pth$|^__editable__.*\.py$/.test(name))) {
      const text = await readFile(join(site, name), 'utf8').catch(() => '');
      const packages = /^MAPPING\b.*/m.exec(text)?.[0].match(/(?<=')\/[^']+/g) ?? [];
      folders.push(...(text.match(/^\/.*/gm) ?? []), ...packages.map((path) => dirname(path)));
    }
  }
  return folders;
}

/** The variables named in `kept` stay as they are. */
export async function worktreeEnvironment(env: Environment, worktree: string, kept: string[]): Promise<Environment> {
  const find = counterpartsIn(worktree);
  const move = (value: string) => movedValue(value, find, [env.HOME ?? '', homedir()]);
  const entries = Object.entries(env)
    // With these, the shell's hook would undo the variables at the first prompt.
    .filter(([name]) => !LOADER_STATE.test(name))
    .map(async ([name, value]): Promise<[string, string]> => {
      if (kept.includes(name) || NEVER_MOVED.test(name)) return [name, value];
      const moved = await move(value);
      const signsIn = moved !== value && (SIGN_IN_FILE.test(name.toUpperCase()) || isCredential(name, value));
      return [name, signsIn && !(await exists(moved)) ? value : moved];
    });
  const result = Object.fromEntries(await Promise.all(entries));

  // An environment outside the checkout, such as Poetry's or conda's, may have the checkout installed in it.
  const prefix = result.VIRTUAL_ENV || result.CONDA_PREFIX;
  const installed = prefix && !kept.includes('PYTHONPATH') ? await editableFolders(prefix) : [];
  const own = (await Promise.all(installed.map(move))).filter((folder, index) => folder !== installed[index]);
  if (own.length > 0)
    result.PYTHONPATH = [...new Set([...(result.PYTHONPATH?.split(delimiter) ?? []), ...own])].join(delimiter);
  return result;
}
