import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { basename } from 'node:path';
import { Mutex } from 'async-mutex';
import type { Agent } from '../../../agents/agent.ts';
import { pressesEnter } from '../../../detect/signals/keys.ts';
import type { Size } from '../../../layout/rect.ts';
import type { Seat } from '../../../layout/seat.ts';
import { paneSurface } from '../../../layout/tree.ts';
import { realClock } from '../../../panes/clock.ts';
import { Emulator } from '../../../panes/emulator/emulator.ts';
import { encodeInput } from '../../../panes/encoding/encode-input.ts';
import { paneEnvironment } from '../../../panes/environment.ts';
import { Pty } from '../../../panes/pty.ts';
import type { PaneColour, PaneState } from '../../../protocol/pane-info.ts';
import type { Badge } from '../../../protocol/view.ts';
import { messageOf, Refusal } from '../../../store/refusal.ts';
import type { InputEvent } from '../../../terminal/input.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { PaneMonitor } from '../../features/detection/pane-monitor.ts';
import { nameConversation } from '../../features/restore/conversations.ts';
import type { Conversation } from '../../features/restore/saved-panes.ts';
import type { Project } from '../projects/project.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { Launch } from './launch.ts';
import type { Program } from './program.ts';
import { pastEnter, textSettled } from './settle.ts';

/** Terminal replies stop when a program has this much input unread, so that one that only asks cannot fill memory. */
const MAX_BACKLOG_FOR_REPLIES = 1024 * 1024;

const NO_USAGE = { cpu: 0, memory: 0, ports: [] as number[] };

export interface PaneSpec {
  id: string;
  name: string;
  program: Program;
  cwd: string;
  worktree: Worktree | undefined;
}

interface PaneEvents {
  /** Its state, or what its screen shows of a prompt or dialog, has changed. */
  evidence: [];
  input: [keys: string];
  output: [bytes: Buffer];
  /** A key, paste or change of focus has come while it is asleep. */
  disturbed: [event: InputEvent];
  resize: [];
  closed: [];
}

/** A terminal and the process in it. */
export class Pane extends EventEmitter<PaneEvents> {
  readonly id: string;
  readonly surface: string;
  readonly program: Program;
  readonly worktree: Worktree | undefined;
  readonly emulator: Emulator;
  readonly featureState = new Map<symbol, unknown>();
  mark: string = randomUUID();
  name: string;
  cwd: string;
  colour: PaneColour | null = null;
  marked = false;
  state: PaneState = 'starting';
  since = Date.now();
  unseen = false;
  exitCode: number | null = null;
  /** Of its latest process, which may have outlived the host that started it. */
  lastPid: number | null = null;
  /** What to resume: that of its agent, or of one that was typed into its shell. */
  conversation: Conversation | null = null;
  /** What it waits for while it has no program of its own to ask. */
  heldBy: string | undefined;
  /** Its shell is about to resume an agent. Until then it is `starting`, and prompts wait. */
  revivesAgent = false;
  usage = NO_USAGE;
  /** Keyed by the feature that sets them. Call `host.changed()` after. */
  readonly badges = new Map<string, Badge>();
  /** The seat that last used it, and so sets its size. */
  seat: Seat | undefined;
  launch: Launch | undefined;
  pty: Pty | undefined;
  monitor: PaneMonitor | undefined;
  /** Locked while an Enter waits. Whatever is typed meanwhile goes after it. */
  readonly held = new Mutex();
  /** Gets ready for a turn that an Enter may start. It returns nothing if there is nothing to wait for. */
  beforeTurn: (() => Promise<void> | undefined) | undefined;
  /** The foreground job when the keyboard's modes were last set. */
  private keyboardOwner: string | undefined;

  constructor(
    readonly project: Project,
    spec: PaneSpec,
    size: Size,
  ) {
    super();
    this.setMaxListeners(0);
    ({ id: this.id, name: this.name, program: this.program, cwd: this.cwd, worktree: this.worktree } = spec);
    this.surface = paneSurface(spec.id);
    const { host } = project;
    this.emulator = new Emulator({
      ...size,
      historyLines: host.config.scrollback,
      terminalColours: () => host.colours,
    });
    this.emulator.on('reply', (data) => {
      if (this.pty && this.pty.backlog < MAX_BACKLOG_FOR_REPLIES) this.pty.write(Buffer.from(data));
    });
    this.emulator.on('keyboardRequest', () => {
      this.keyboardOwner = this.pty?.foreground;
    });
  }

  get isShell(): boolean {
    return this.program.agent === null && this.program.command.length === 0;
  }

  /** The one it was started as, or the one that runs in its shell now, or will when it wakes. */
  get agent(): Agent | undefined {
    const coming = this.state === 'asleep' ? this.conversation?.agent : undefined;
    return this.monitor?.agent ?? this.project.host.agents.get(this.program.agent ?? coming ?? '');
  }

  get programName(): string {
    return (
      this.agent?.name ?? this.program.agent ?? basename(this.program.command[0] ?? this.launch?.programFile ?? 'shell')
    );
  }

  get question(): string | null {
    return this.state === 'waiting' ? (this.heldBy ?? this.monitor?.verdict.question ?? null) : null;
  }

  /** `extraArgs` choose the id of a new conversation, for an agent that takes one. */
  start(launch: Launch, extraArgs = nameConversation(this, launch)): void {
    const { host } = this.project;
    const { emulator } = this;
    if (launch.note) this.note(launch.note);
    const pty: Pty = new Pty({
      file: launch.file,
      args: [...launch.args, ...extraArgs],
      cwd: this.cwd,
      env: paneEnvironment(launch.env, this),
      cols: emulator.cols,
      rows: emulator.rows,
      onOutput: (data) => {
        this.emit('output', data);
        emulator.write(data);
      },
      // After a restart, the exit of the last process may come when the next one already runs.
      onExit: (code) => this.pty === pty && this.exited(code),
    });
    this.pty = pty;
    this.launch = launch;
    this.lastPid = pty.pid;
    this.exitCode = null;
    const monitor = new PaneMonitor({
      emulator,
      clock: realClock,
      program: host.agents.get(this.program.agent ?? '') ?? (this.isShell ? 'shell' : 'command'),
      agents: () => host.agents.values(),
      onChange: () => this.followMonitor(),
    });
    this.monitor = monitor;
    this.followMonitor();
    this.project.changed();
  }

  followMonitor(): void {
    if (this.monitor) this.enter(this.revivesAgent ? 'starting' : this.monitor.verdict.state);
  }

  /** A line from canopy, on its screen. */
  note(text: string): void {
    this.emulator.write(`\x1b[2m${visibleText(text)}\x1b[0m\r\n`);
  }

  /** Sends an event, or raw bytes, after any input that is held. */
  send(input: InputEvent | Buffer): void {
    if (this.state === 'asleep' && !Buffer.isBuffer(input)) this.emit('disturbed', input);
    else this.write(this.encode(input));
  }

  /** An Enter that may start a turn waits for `beforeTurn`, and whatever follows waits behind it. */
  write(bytes: Buffer): void {
    if (bytes.length === 0) return;
    const { held, monitor } = this;
    const enters = Boolean(monitor?.agent) && pressesEnter(bytes.toString());
    const isBehind = held.isLocked();
    const ready = enters && !isBehind ? this.beforeTurn?.() : undefined;
    if (!isBehind && !ready) return this.writeNow(bytes);
    const hadDialog = monitor?.look().dialog;
    const release = async () => {
      if (isBehind) await (enters ? textSettled(this) : pastEnter(this));
      if (enters) await (ready ?? this.beforeTurn?.());
      // A key must not answer a dialog that opened after it was pressed.
      if (this.monitor === monitor && (hadDialog || !monitor?.look().dialog)) this.writeNow(bytes);
    };
    held.runExclusive(release).catch((error) => this.project.host.warn(`${this.name}: ${messageOf(error)}`));
  }

  /** Waits for nothing. It is for a caller that has just looked at the screen, and has awaited `beforeTurn` if need be. */
  sendNow(input: InputEvent | Buffer): void {
    this.writeNow(this.encode(input));
  }

  mustBeRunning(): void {
    if (!this.pty)
      throw new Refusal(
        `${this.name} ${this.state === 'exited' ? 'has exited' : `is ${this.state}`}, so it takes no input. "canopy restart ${this.name}" starts it.`,
      );
  }

  resize({ cols, rows }: Size): void {
    if (cols === this.emulator.cols && rows === this.emulator.rows) return;
    this.monitor?.resized();
    this.emulator.resize(cols, rows);
    this.pty?.resize(cols, rows);
    this.emit('resize');
  }

  /** Hangs up on the process, and stops following it. */
  detachProcess(): void {
    this.pty?.hangUp();
    this.monitor?.dispose();
    this.pty = this.monitor = undefined;
    this.revivesAgent = false;
    this.usage = NO_USAGE;
  }

  enter(state: PaneState): void {
    const before = this.state;
    const { host } = this.project;
    if (state !== before) {
      this.state = state;
      this.since = Date.now();
      this.unseen = state === 'idle' && (before === 'working' || before === 'waiting');
      host.emit('paneState', this, before);
    }
    this.emit('evidence');
    host.changed();
  }

  private encode(input: InputEvent | Buffer): Buffer {
    if (Buffer.isBuffer(input)) return input;
    if (input.type === 'key') this.dropAbandonedKeyboardModes();
    return encodeInput(input, this.emulator.modes, this.agent?.newline);
  }

  private writeNow(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.pty?.write(bytes);
    const keys = bytes.toString();
    this.monitor?.input(keys);
    this.emit('input', keys);
  }

  private exited(code: number): void {
    this.detachProcess();
    this.exitCode = code;
    this.enter('exited');
  }

  /** A program that is killed leaves its key encoding on, and the shell would then read every chord as text. */
  private dropAbandonedKeyboardModes(): void {
    const { keyboard } = this.emulator;
    if (!this.isShell || !(keyboard.kittyFlags || keyboard.modifyOtherKeys)) return;
    const foreground = this.pty?.foreground;
    if (foreground !== this.keyboardOwner && basename(foreground ?? '') === basename(this.launch?.programFile ?? ''))
      keyboard.reset();
  }
}
