// One multiplexer with its panes, in a home and a git repository of its own.
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { processesOf } from './measure/processes.js';
import { Terminal } from './terminal/terminal.js';

const COMMAND_TIMEOUT_MS = 60_000;
const sessions = new Set();

class Session {
  /** The terminal of the attached client. */
  terminal;

  constructor(multiplexer, directory) {
    this.multiplexer = multiplexer;
    this.home = mkdtempSync(join(directory, 'h'));
    this.env = {
      PATH: multiplexer.path ?? process.env.PATH,
      HOME: this.home,
      TMPDIR: this.home,
      XDG_RUNTIME_DIR: this.home,
      // Shared, so that zellij compiles its plugins once.
      XDG_CACHE_HOME: join(directory, 'cache'),
      SHELL: '/bin/sh',
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      COLORTERM: 'truecolor',
    };
    this.project = this.addRepository('project');
  }

  addRepository(name) {
    const cwd = join(this.home, name);
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'notes.txt'), 'committed\n');
    const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid'];
    for (const command of ['init -b main', 'add .', 'commit -m start']) {
      execFileSync('git', [...identity, ...command.split(' ')], { cwd, env: this.env, stdio: 'pipe' });
    }
    return cwd;
  }

  /** Runs one of the multiplexer's commands and returns what it prints. */
  async run(args, cwd = this.project) {
    const options = { cwd, env: this.env, timeout: COMMAND_TIMEOUT_MS, maxBuffer: 2 ** 30 };
    return (await promisify(execFile)(this.multiplexer.command, args, options)).stdout;
  }

  attach(args = this.multiplexer.attachArguments(this)) {
    this.terminal = new Terminal(this.multiplexer.command, args, { cwd: this.project, env: this.env });
    return this.terminal;
  }

  /** The multiplexer's own processes, without the programs in its panes. */
  processes() {
    return processesOf(this.home).filter(({ inPane }) => !inPane);
  }

  /** Resolves when none of them is left. */
  async ended() {
    while (this.processes().length > 0) await sleep(100);
  }

  /** The home is thrown away, so there is nothing for an orderly stop to save. */
  close() {
    sessions.delete(this);
    this.kill();
  }

  /** Ends every process at once, as a power cut does. */
  kill() {
    this.terminal?.close();
    // A host and its keeper replace each other, so one pass may not be enough.
    for (let pass = 0, left = processesOf(this.home); left.length > 0 && pass < 20; pass++) {
      for (const { pid } of left) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It went with its parent.
        }
      }
      left = processesOf(this.home);
    }
  }
}

/** A session with no panes and no client. */
export function newSession(multiplexer, directory) {
  const session = new Session(multiplexer, directory);
  sessions.add(session);
  return session;
}

/** Starts the panes (`{name, script, shows}`), attaches, and waits for the first, which has the focus. */
export async function openSession(multiplexer, directory, panes) {
  const session = newSession(multiplexer, directory);
  await multiplexer.start(session, panes);
  await session.terminal.shows(panes[0].shows);
  if (multiplexer.showsWhenLoaded) await session.terminal.shows(multiplexer.showsWhenLoaded);
  return session;
}

export function closeSessions() {
  for (const session of sessions) session.close();
}
