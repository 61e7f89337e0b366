import { stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { type Cancellation, changesSomething } from './cancellation.ts';
import { type GitDirectories, gitDirectories, isGitDirectory } from './directories.ts';
import { type Environment, gitEnvironment, mayPrompt } from './environment.ts';
import { OUTPUT_CAP, runGit } from './process.ts';
import { type ConfigEntry, disarm, FIXED_SETTINGS, parseConfig, type Setting } from './settings.ts';

const TIMEOUT_MS = 60_000;
/** For a call that may write a whole checkout. */
export const SLOW_TIMEOUT_MS = 600_000;

interface Caller {
  /** The environment of the client that asked. */
  env: Environment;
  /** Ids from `repositoryPrograms` that the user has approved. */
  trusted?: string[];
  /** Nobody is waiting for it, so it runs at low priority. */
  background?: boolean;
  /** The worker adds it to a job that a client may cancel. */
  cancellation?: Cancellation;
}

export interface InProject extends Caller {
  root: string;
  /** The user's own checkout, where that is not `root`, as with a bare repository. */
  checkout?: string;
  /** The path by which the user reached their checkout. Git's conditional includes go by it. */
  typedPath?: string | undefined;
}

/** A program that may prompt, so that the host runs it in a popup: a hook, a signed commit or a push. */
export interface TerminalCommand {
  file: string;
  args: string[];
  cwd: string;
  env: Environment;
}

export interface InWorktree extends Caller {
  /** The top of a checkout, main or linked. */
  path: string;
}

interface RunOptions {
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** In place of a timeout, how long it may go without reporting progress. */
  silenceMs?: number;
  outputCap?: number;
  /** An exit status that is an answer, and no failure. */
  answersWith?: number;
  /** Receives what a call that succeeded wrote to stderr, one character a byte. */
  onWarnings?: (text: string) => void;
}

type Configuration = { config: ConfigEntry[] } & Omit<ReturnType<typeof disarm>, 'overrides'>;

/** Git ran, and reported failure. */
export class GitFailure extends UserError {}
export class GitMissing extends UserError {}
export class TimedOut extends UserError {}
export class OutputTooLarge extends UserError {}

/** Git in one directory, for the length of one job. No other code builds a git command. */
export class Git {
  private constructor(
    readonly path: string,
    private readonly env: Environment,
    private readonly job: Pick<Caller, 'background' | 'cancellation'>,
    private readonly settings: Setting[],
    private readonly known: Configuration = { config: [], filters: [], withheldFilters: [] },
  ) {}

  get config(): ConfigEntry[] {
    return this.known.config;
  }

  /** The filter commands that may run. */
  get filters(): Setting[] {
    return this.known.filters;
  }

  /** The repository's own filters that are switched off for want of trust. */
  get withheldFilters(): string[] {
    return this.known.withheldFilters;
  }

  /** The folder that it writes objects to, unless that is the repository's. */
  get objects(): string | undefined {
    return this.env.GIT_OBJECT_DIRECTORY;
  }

  get background(): boolean {
    return this.job.background ?? false;
  }

  /** Opens the repository at exactly this path: a worktree that lost its `.git` never falls back to one around it. */
  static open(where: InWorktree): Promise<Git> {
    const env = { ...where.env, GIT_CEILING_DIRECTORIES: dirname(where.path) };
    return Git.discover({ ...where, env }, isGitDirectory(where.path));
  }

  /** Opens whichever repository holds this path. */
  static async discover(
    { path, env, trusted = [], background, cancellation }: InWorktree,
    named = false,
  ): Promise<Git> {
    if (!(await stat(path).catch(() => null))?.isDirectory()) {
      throw new UserError(`${visibleText(path)} is missing or is not a directory. Was it moved or deleted?`);
    }
    const environment = gitEnvironment(env);
    // The shell that it belonged to may have ended since, and filters make temporary files.
    if (environment.TMPDIR && !(await stat(environment.TMPDIR).catch(() => null))) environment.TMPDIR = tmpdir();
    // With `safe.bareRepository=explicit`, git opens a bare repository only if it is named.
    if (named) environment.GIT_DIR = path;
    const job = { background, cancellation };
    const listing = await new Git(path, environment, job, []).text(['config', '--list', '--show-scope', '-z']);
    const config = parseConfig(listing);
    const { overrides, ...filters } = disarm(config, trusted);
    const unspeakable = overrides.find(({ key }) => key.includes('\ufffd'));
    if (unspeakable) {
      throw new UserError(
        `The git setting ${visibleText(unspeakable.key)} names a program and cannot be switched off, as its name is not UTF-8. Remove it from the repository's config.`,
      );
    }
    return new Git(path, environment, job, [...FIXED_SETTINGS, ...overrides], { config, ...filters });
  }

  get directories(): GitDirectories {
    return gitDirectories(this.path);
  }

  /** The value in force of a setting, whose section and name are given in lower case. */
  setting(name: string): string | undefined {
    return this.config.findLast(({ key }) => key === name)?.value;
  }

  isOn(name: string): boolean {
    return /^(true|yes|on|1)$/i.test(this.setting(name) ?? '');
  }

  withVariables(variables: Environment): Git {
    return new Git(this.path, { ...this.env, ...variables }, this.job, this.settings, this.known);
  }

  withIndex(file: string): Git {
    return this.withVariables({ GIT_INDEX_FILE: file });
  }

  /** Writes objects to one folder, and reads them from the others too. */
  withObjects(folder: string, others: string[]): Git {
    // Git takes a quoted path, as one with a colon has to be.
    const alternates = others.map((path) => (path.includes(':') ? JSON.stringify(path) : path)).join(':');
    return this.withVariables({ GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates });
  }

  withSetting(key: string, value: string): Git {
    return new Git(this.path, this.env, this.job, [...this.settings, { key, value }], this.known);
  }

  /** For a step that must not be cut short, and that does not count as the job's first change either. */
  uncancellable(): Git {
    return new Git(this.path, this.env, { background: this.background }, this.settings, this.known);
  }

  inBackground(): Git {
    return new Git(this.path, this.env, { background: true }, this.settings, this.known);
  }

  /** Call before a first change that is not a git command. Throws if the job was cancelled, which it no longer can be. */
  beginChange(): void {
    this.job.cancellation?.begin();
  }

  /** The hardened call, to be run in a terminal, where git may prompt. */
  terminalCommand(args: string[]): TerminalCommand {
    const { argv, env } = this.invocation(args);
    return { file: 'git', args: argv, cwd: this.path, env: mayPrompt(env) };
  }

  private invocation(args: string[]): { argv: string[]; env: Environment } {
    const env = { ...this.env };
    const flags = this.settings.flatMap(({ key, value }, index) => {
      if (!key.includes('=')) return ['-c', `${key}=${value}`];
      // `-c` would split such a key at its first `=`.
      env[`CANOPY_GIT_SETTING_${index}`] = value;
      return [`--config-env=${key}=CANOPY_GIT_SETTING_${index}`];
    });
    return { argv: ['--no-pager', ...flags, ...args], env };
  }

  async bytes(args: string[], options: RunOptions = {}): Promise<Buffer> {
    const { silenceMs, timeoutMs = silenceMs ?? TIMEOUT_MS } = options;
    const { input, outputCap = OUTPUT_CAP, answersWith = 0, onWarnings } = options;
    const changes = changesSomething(args);
    this.job.cancellation?.beforeGit(changes);
    const { status, stdout, stderr, exceeded } = await runGit({
      ...this.invocation(args),
      cwd: this.path,
      input,
      timeoutMs,
      whileSilent: silenceMs !== undefined,
      outputCap,
      background: this.background,
      changes,
    });
    if (exceeded !== 'output' && (status === 0 || status === answersWith)) {
      onWarnings?.(stderr.toString('latin1'));
      return stdout;
    }

    const call = `git ${args[0]} in ${visibleText(this.path)}`;
    if (status === 'ENOENT') throw new GitMissing('git was not found on PATH. Install git 2.30 or later.');
    if (exceeded === 'output')
      throw new OutputTooLarge(`${call} printed over ${outputCap / 2 ** 20} MB and was stopped.`);
    if (exceeded === 'time') {
      throw new TimedOut(
        `${call} took over ${timeoutMs / 1000} s and was stopped. Check the disk and any git filters.`,
      );
    }
    const reason =
      stderr.toString().trim().slice(-2000) || (typeof status === 'number' ? `exit status ${status}` : status);
    throw new GitFailure(`${call} failed: ${reason.split('\n').map(visibleText).join('\n')}`);
  }

  /** The output as UTF-8, without its final line feed. */
  async text(args: string[], options?: RunOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  /** Lines in and out. */
  async lines(args: string[], input?: string[], options?: RunOptions): Promise<string[]> {
    const output = await this.text(args, { ...options, input: input?.map((line) => `${line}\n`).join('') });
    return output.split('\n').filter(Boolean);
  }

  /** As `text`, for a question that git answers with "no" by failing. */
  async textOrNull(args: string[], options?: RunOptions): Promise<string | null> {
    try {
      return await this.text(args, options);
    } catch (error) {
      if (error instanceof GitFailure) return null;
      throw error;
    }
  }

  /** NUL-terminated records in and out, one character a byte, so that any file name survives (see raw-path.ts). */
  async records(args: string[], input?: string[], options?: RunOptions): Promise<string[]> {
    const bytes = input && Buffer.from(input.map((record) => `${record}\0`).join(''), 'latin1');
    return (await this.bytes(args, { ...options, input: bytes })).toString('latin1').split('\0').slice(0, -1);
  }
}
