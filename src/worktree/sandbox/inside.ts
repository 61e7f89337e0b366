// The only way in which canopy reads or writes a sandbox's git directory once a sandbox has had it. Its config and
// its links are the agent's, so each command runs in a sandbox too, with no network, no home and no worktree.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { LENT, refuseLinks, type SandboxFolder } from './folder.ts';

/** Bubblewrap, with the arguments that show it only the system, and the git to run there. */
export interface Confiner {
  file: string;
  args: string[];
  path: string;
}

const TIMEOUT_MS = 30_000;
const MOST_BYTES = 2 ** 30;
const SETTINGS = 'core.hooksPath=/dev/null core.fsmonitor= core.bare=false core.splitIndex=false gc.auto=0';
const PRELUDE = `git() { command git ${SETTINGS.replace(/\S+/g, '-c $&')} "$@"; }; cd /tmp;`;

/** The object folders that the repository itself borrows, and those that they borrow. */
export function alternatesOf(objects: string, depth = 0): string[] {
  const listing = join(objects, 'info/alternates');
  if (depth > 5 || !existsSync(listing)) return [];
  return readFileSync(listing, 'utf8')
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => resolve(objects, line))
    .flatMap((folder) => [folder, ...alternatesOf(folder, depth + 1)]);
}

/** The mounts of the git directory, at `place`, and of the objects that it borrows. */
export function gitDirectoryMounts(folder: SandboxFolder, common: string, place: string): string[] {
  refuseLinks([folder.top, folder.git, folder.borrowed, folder.settings]);
  return [
    ...alternatesOf(join(common, 'objects')).flatMap((path) => ['--ro-bind-try', path, path]),
    ...['--ro-bind', folder.borrowed, LENT.objects, '--ro-bind', folder.settings, LENT.settings],
    ...['--bind', folder.git, place],
  ];
}

export class Inside {
  private readonly args: string[];

  constructor(
    private readonly confiner: Confiner,
    folder: SandboxFolder,
    common: string,
  ) {
    this.args = [...confiner.args, ...gitDirectoryMounts(folder, common, '/run/canopy/git')];
  }

  /** Runs a shell script, in which `$GIT_DIR` is the git directory. */
  async script(script: string, args: string[] = [], input: Uint8Array | string = '', isSlow = false): Promise<Buffer> {
    const env = {
      PATH: this.confiner.path,
      LC_ALL: 'C',
      GIT_DIR: '/run/canopy/git',
      GIT_WORK_TREE: '/tmp',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_ALLOW_PROTOCOL: '',
      GIT_COMMITTER_NAME: 'canopy',
      GIT_COMMITTER_EMAIL: 'canopy@localhost',
    };
    const command = [...this.args, '--', '/bin/sh', '-c', PRELUDE + script, 'sh', ...args];
    const { failed, timedOut, stdout, stderr } = await execa(this.confiner.file, command, {
      env,
      extendEnv: false,
      input,
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: MOST_BYTES,
      timeout: isSlow ? SLOW_TIMEOUT_MS : TIMEOUT_MS,
      reject: false,
    });
    if (!failed) return Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length);
    const said = Buffer.from(stderr ?? [])
      .toString('utf8', 0, 500)
      .trim()
      .replace(/\s*\n\s*/g, ' ');
    throw new UserError(
      visibleText(timedOut ? 'git did not answer there' : said || 'git failed there, or printed over 1 GB'),
    );
  }

  /** As `Git.bytes`. */
  bytes(args: string[], { input }: { input?: Uint8Array | string } = {}): Promise<Buffer> {
    return this.script('git "$@"', args, input, args[0] === 'pack-objects');
  }
}
