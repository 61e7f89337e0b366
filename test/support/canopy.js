// The built program, with a HOME, a repository and a host of its own for each test.

import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base, onTestFinished } from 'vitest';
import { eventually } from './eventually.js';
import { reachHost } from './host.js';
import { checkout, makeRepo, withGitFirst } from './repo.js';
import { Ui } from './ui.js';

export const BIN = fileURLToPath(new URL('../../bin/canopy.js', import.meta.url));
const FAKE_AGENT = fileURLToPath(new URL('fake-agent.js', import.meta.url));
const STOP_PATIENCE_MS = 10_000;

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Every process that was started with this test's HOME. Only Linux can tell. */
function processesOf(home) {
  const hasHome = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'latin1').split('\0').includes(`HOME=${home}`);
    } catch {
      return false;
    }
  };
  return process.platform === 'linux' ? readdirSync('/proc').filter(Number).filter(hasHome).map(Number) : [];
}

export class Canopy {
  #terminals = [];

  constructor(files) {
    this.repo = makeRepo(files);
    const { home, sandbox } = this.repo;
    this.home = home;
    this.sandbox = sandbox;
    this.bin = join(sandbox, 'bin');
    this.stateDir = join(home, '.local/state/canopy');
    mkdirSync(this.bin);
    symlinkSync(process.execPath, join(this.bin, 'node'));
    symlinkSync(BIN, join(this.bin, 'canopy'));
    // No folder where an agent CLI is likely to be installed.
    const PATH = `${this.bin}:${withGitFirst('/usr/bin:/bin')}`;
    this.env = {
      ...this.repo.env,
      PATH,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      COLORTERM: 'truecolor',
    };
    writeFileSync(join(home, '.bash_profile'), `PS1='$ '\nPATH=${PATH}\nunset HISTFILE PROMPT_COMMAND\n`);
    this.configure('');
    onTestFinished(() => this.#cleanUp());
  }

  /** Writes the user config. The agent `fake` is always in it: see fake-agent.js. */
  configure(toml) {
    const path = join(this.home, '.config/canopy/config.toml');
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${toml}\n[agents.fake]\ncommand = ${JSON.stringify([process.execPath, FAKE_AGENT])}\n`);
    return path;
  }

  /** Puts a shell script on the PATH. */
  install(name, script) {
    // The host may be running an earlier script of that name, which then cannot be written to.
    const fresh = join(this.bin, `.${name}.new`);
    writeFileSync(fresh, `#!/bin/bash\n${script}\n`);
    chmodSync(fresh, 0o755);
    renameSync(fresh, join(this.bin, name));
  }

  /** Resolves to `{code, stdout, stderr}`, whatever the exit status. */
  attempt(args, { cwd = this.repo.root, env, input = '' } = {}) {
    return new Promise((resolve) => {
      const options = { cwd, env: { ...this.env, ...env }, maxBuffer: 2 ** 28 };
      const child = execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }

  /** Resolves to what it printed, and fails unless it exits 0. */
  async run(args, options) {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code !== 0) throw new Error(`canopy ${args.join(' ')} exited ${code}: ${stderr}`);
    return stdout;
  }

  async json([command, ...args], options) {
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    return JSON.parse(await this.run([command, ...args.slice(0, end), '--json', ...args.slice(end)], options));
  }

  /** Resolves to undefined if no host is running, or if the test has given the host another place. */
  async #reachHost(silenceMs) {
    if (this.env.CANOPY_HOME || this.env.XDG_STATE_HOME) return undefined;
    return reachHost(join(this.stateDir, 'host.sock'), { cwd: this.repo.root, env: this.env }, silenceMs);
  }

  /** Makes a request of the running host. With none running, it runs `command`, which starts one and asks the same. */
  async #ask(method, params, command) {
    const host = await this.#reachHost();
    return host ? host.request(method, params).finally(() => host.close()) : this.json(command);
  }

  /** Starts a program, or a shell, in the main checkout. */
  async #start(name, ...command) {
    const args = ['new', name, '--no-worktree', ...(command.length > 0 ? ['--', ...command] : [])];
    return [await this.#ask('pane.new', { name, command, worktree: false }, args)].flat()[0];
  }

  async pane(name) {
    return (await this.#ask('pane.list', {}, ['ls'])).find((pane) => pane.name === name);
  }

  /** A shell, or a shell script, in the main checkout. */
  async shell(name, script) {
    const pane = await this.#start(name, ...(script ? ['bash', '-c', script] : []));
    if (!script) await this.captured(name, /^\$$/m);
    return pane;
  }

  /** The fake agent at its prompt, in a new worktree. `files` is that checkout. */
  async agent(name, ...args) {
    const pane = await this.json(['new', name, '--agent', 'fake', ...args]);
    await this.reaches(pane.name, 'idle');
    return { ...pane, files: checkout(pane.cwd, this.repo.env) };
  }

  /** A pane that sets these modes and keeps every byte it is sent. `got(text)` waits until that is all it has. */
  async recorder(name, modes = '') {
    const file = join(this.sandbox, `${name}.input`);
    writeFileSync(file, '');
    await this.#start(name, 'bash', '-c', 'stty raw -echo; printf "%sready" "$0"; exec cat >"$1"', modes, file);
    await this.captured(name, 'ready');
    const input = () => readFileSync(file, 'utf8');
    const got = (text) =>
      eventually(
        () => input() === text,
        () => `${name} got ${JSON.stringify(input().slice(0, 500))}`,
      );
    return { input, got };
  }

  /** A pane that prints, unchanged, whatever `print` is given. */
  async printer(name) {
    const pipe = join(this.sandbox, `${name}.output`);
    execFileSync('mkfifo', [pipe]);
    await this.#start(name, 'bash', '-c', 'stty raw -echo; exec cat 0<>"$0"', pipe);
    return (data) => writeFile(pipe, data);
  }

  reaches(name, states) {
    const params = { pane: name, states: states.split(','), timeoutMs: 30_000 };
    return this.#ask('pane.wait', params, ['wait', name, '--state', states, '--timeout', '30']);
  }

  /** Waits until a pane's screen or history matches, and returns it. */
  captured(name, pattern) {
    const params = { pane: name, history: true, ansi: false, join: false };
    const capture = async () => {
      const { lines } = await this.#ask('pane.capture', params, ['capture', name, '--history']);
      return lines.map((line) => `${line}\n`).join('');
    };
    const matching = (text) => (typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text)) && text;
    return eventually(
      async () => matching(await capture()),
      async () => `never saw ${pattern} in ${name}:\n${await capture()}`,
    );
  }

  #pidOnFile(name) {
    return eventually(() => {
      const pid = Number(readFileSync(join(this.stateDir, name), 'utf8'));
      return pid > 0 && isRunning(pid) && pid;
    });
  }

  /** Every process of this test that is running, its panes' included. */
  processes() {
    return processesOf(this.home);
  }

  hostPid() {
    return this.#pidOnFile('host.pid');
  }

  keeperPid() {
    return this.#pidOnFile('keeper.pid');
  }

  /** Kills the host, and waits until its keeper has started another. */
  async crashHost() {
    const pid = await this.hostPid();
    process.kill(pid, 'SIGKILL');
    await eventually(() => !isRunning(pid));
    (await eventually(() => this.#reachHost())).close();
  }

  /** Leaves no host, as a power cut would. The host is frozen first, or it would replace its keeper. */
  async killHostAndKeeper(pid) {
    const host = pid ?? (await this.hostPid());
    process.kill(host, 'SIGSTOP');
    const children = execFileSync('ps', ['-Aww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args='], { encoding: 'utf8' });
    const keepers = [...children.matchAll(new RegExp(`^ *(\\d+) +${host} .*canopy-keeper$`, 'gm'))];
    const pids = [...keepers.map(([, pid]) => Number(pid)), host];
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    await eventually(() => !pids.some(isRunning));
  }

  /** Kills every process of this test, and any that they start meanwhile. */
  async killEverything() {
    await eventually(() => {
      const left = processesOf(this.home);
      for (const pid of left) if (isRunning(pid)) process.kill(pid, 'SIGKILL');
      return left.length === 0;
    });
  }

  /** Any program in a terminal, with this test's environment. */
  terminal(file, args, { env, cwd = this.repo.root, ...options } = {}) {
    const ui = new Ui(file, args, {
      ...options,
      cwd,
      env: Object.fromEntries(Object.entries({ ...this.env, ...env }).filter(([, value]) => value !== undefined)),
    });
    this.#terminals.push(ui);
    return ui;
  }

  /** Opens the TUI. `shells` are started first, as `one`, `two`, …, with the focus on the first. */
  async open({ shells = 0, ...options } = {}) {
    for (const name of ['one', 'two', 'three', 'four', 'five', 'six'].slice(0, shells)) await this.shell(name);
    if (shells > 1) await this.#ask('pane.focus', { pane: 'one' }, ['focus', 'one']);
    const ui = this.terminal(process.execPath, [BIN], options);
    await ui.until(() => ui.terminal.buffer.active.type === 'alternate' && ui.statusLine !== '', 'the status line');
    return ui;
  }

  async #cleanUp() {
    await Promise.all(this.#terminals.map((ui) => ui.kill()));
    const host = await this.#reachHost(STOP_PATIENCE_MS);
    host?.tell('host.stop', { force: true });
    await host?.closed;
    // Whatever a test has orphaned on purpose, and a host that it has suspended or put elsewhere.
    await this.killEverything();
  }
}

export const test = base.extend({ canopy: async ({}, use) => use(new Canopy()) });
