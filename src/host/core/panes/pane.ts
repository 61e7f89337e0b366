import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { basename } from 'node:path';
import type { Agent } from '../../../agents/agent.ts';
import { recogniseAgent } from '../../../agents/recognise.ts';
import type { ClientLayout } from '../../../layout/client-layout.ts';
import type { Size } from '../../../layout/rect.ts';
import { paneSurface } from '../../../layout/tree.ts';
import { realClock } from '../../../panes/clock.ts';
import { Emulator } from '../../../panes/emulator/emulator.ts';
import { paneEnvironment } from '../../../panes/environment.ts';
import type { Counted } from '../../../panes/processes/scanner.ts';
import type { PtyListeners } from '../../../panes/pty.ts';
import type { OpenDialog } from '../../../protocol/dialog.ts';
import { type PaneColour, type PaneState, UNKNOWN_USAGE, type Usage } from '../../../protocol/pane-info.ts';
import type { Badge } from '../../../protocol/view.ts';
import { noteWork } from '../../../runtime/heap.ts';
import { UserError } from '../../../store/errors.ts';
import type { InputEvent } from '../../../terminal/input.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { CarriedState } from '../handover/carried-state.ts';
import type { Project } from '../projects/project.ts';
import type { Conversation, SavedPane } from '../projects/saved-panes.ts';
import type { Worktree } from '../projects/worktree.ts';
import { PaneInput } from './input.ts';
import type { Launch } from './launch.ts';
import { Meter } from './meter.ts';
import { type MonitorMemory, PaneMonitor } from './monitor.ts';
import { forWorktree } from './pane-variables.ts';
import { type PaneProcess, startProcess } from './process.ts';
import type { Program } from './program.ts';

const NO_USAGE = { cpu: 0, memory: 0, ports: [] as number[] };

export interface PaneSpec {
  id: string;
  name: string;
  program: Program;
  cwd: string;
  worktree: Worktree | undefined;
}

type Command = Pick<Launch, 'file' | 'args' | 'env'>;

/** What the next host needs of a pane, besides what is saved of it, its launch and its screen. */
export interface CarriedPane extends Pick<Pane, 'state' | 'since' | 'unseen' | 'usage'> {
  pid: number | null;
  /** Null if the process is a step of a set-up rather than the pane's program. */
  monitor: MonitorMemory | null;
  keyboardOwner: string | undefined;
}

interface PaneEvents {
  /** Something that `until` may be waiting for has changed: the pane's state, or the prompt or dialog on its screen. */
  evidence: [];
  input: [keys: string];
  output: [bytes: Buffer];
  /** A key, paste or change of focus has come while the pane is asleep. */
  disturbed: [event: InputEvent];
  resize: [];
  /** A process has been started in the pane. */
  spawned: [];
  /** Something has changed that is carried over, and is no evidence of the pane's state. */
  noted: [];
  closed: [];
}

/** A terminal and the process in it. Its fields are read-only to others: only its own methods change them. */
export class Pane extends EventEmitter<PaneEvents> {
  readonly id: string;
  readonly surface: string;
  readonly program: Program;
  readonly worktree: Worktree | undefined;
  readonly emulator: Emulator;
  readonly input: PaneInput;
  readonly meter = new Meter();
  readonly featureState = new Map<symbol, unknown>();
  readonly carried: CarriedState;
  /** The last host handed over the pane's screen, so it is not to be read from disk. */
  readonly screenCarried: boolean = false;
  /** Keyed by the feature that sets them. Call `host.changed()` after a change. */
  readonly badges = new Map<string, Badge>();
  /** The pane's processes have this in their environment, and can be found by it. */
  readonly mark: string = randomUUID();
  readonly name: string;
  readonly cwd: string;
  readonly colour: PaneColour | null = null;
  readonly marked: boolean = false;
  readonly state: PaneState = 'starting';
  readonly since = Date.now();
  readonly unseen: boolean = false;
  readonly closed: boolean = false;
  readonly exitCode: number | null = null;
  /** The id of the latest process, which may have outlived the host that started it. */
  readonly lastPid: number | null = null;
  /** The conversation to resume: that of the pane's agent, or of an agent that was typed into its shell. */
  readonly conversation: Conversation | null = null;
  /** What the pane is for: its first prompt, or what the user set. */
  readonly task: string | null = null;
  /** The model and the context of its conversation. */
  readonly modelUsage: Usage = UNKNOWN_USAGE;
  /** The shell is about to resume an agent. Until then the pane is `starting`, and prompts wait. */
  readonly revivesAgent: boolean = false;
  readonly usage = NO_USAGE;
  /** The layout of the client that last used the pane, which sets its size. */
  readonly layout: ClientLayout | undefined;
  readonly launch: Launch | undefined;
  readonly monitor: PaneMonitor | undefined;
  private process: PaneProcess | undefined;
  /** A question that canopy itself is asking in the pane. */
  private ownQuestion: string | undefined;
  /** While a size is held, this is the size that the layout gives the pane. */
  private sizeToRestore: Size | undefined;
  /** The outcome of a step that the last host started. */
  private adoptedStep: Promise<number | undefined> | undefined;
  private endStep: ((exitCode?: number) => void) | undefined;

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
    this.input = new PaneInput(this);
    this.carried = new CarriedState(host.carrier, `features of pane ${spec.id}`);
  }

  /** The process that takes the pane's input. There is none while canopy asks a question, which gets the keys. */
  get pty(): PaneProcess | undefined {
    return this.ownQuestion === undefined ? this.process : undefined;
  }

  get isShell(): boolean {
    return this.program.agent === null && this.program.command.length === 0;
  }

  /** The agent that the pane was started as, or that runs in its shell now, or will when it wakes. */
  get agent(): Agent | undefined {
    if (this.program.service) return undefined;
    const coming = this.state === 'asleep' ? this.conversation?.agent : undefined;
    return this.monitor?.agent ?? this.project.host.agents.get(this.program.agent ?? coming ?? '');
  }

  /** The name of the agent that the pane was started as, or that its command runs and has had a conversation with. */
  get ownAgent(): string | undefined {
    const named = recogniseAgent([this.program.command], this.project.host.agents.values())?.name;
    return this.program.agent ?? (named === this.conversation?.agent ? named : undefined);
  }

  /** Running a command a second time may do harm, so only agents, shells and services start again without being asked to. */
  get canWake(): boolean {
    return this.isShell || this.ownAgent !== undefined || this.program.service !== undefined;
  }

  get programName(): string {
    if (this.program.service) return this.program.service.name;
    return (
      this.agent?.name ?? this.program.agent ?? basename(this.program.command[0] ?? this.launch?.programFile ?? 'shell')
    );
  }

  get question(): string | null {
    return this.state === 'waiting' ? (this.ownQuestion ?? this.monitor?.verdict.question ?? null) : null;
  }

  get dialog(): OpenDialog | null {
    return this.state === 'waiting' && this.pty ? (this.monitor?.dialog ?? null) : null;
  }

  /** Takes up what an earlier host saved of the pane. It has no process until it is woken or restarted. */
  restore({ colour, marked, mark, pid, exited, exitCode, conversation, task, usage }: SavedPane): void {
    this.set({ task: task ?? null, modelUsage: usage ?? UNKNOWN_USAGE });
    this.set({ colour, marked, mark, lastPid: pid, exitCode, conversation });
    this.set({ state: !exited && this.canWake ? 'asleep' : 'exited' });
  }

  handOver(): CarriedPane {
    const { state, since, unseen, usage, process, monitor, input } = this;
    const { keyboardOwner } = input;
    return {
      state,
      since,
      unseen,
      usage,
      keyboardOwner,
      pid: process?.pid ?? null,
      monitor: monitor?.memory() ?? null,
    };
  }

  /** Goes on from where the last host was, after `restore`. Nobody is told, since for the pane nothing has changed. */
  takeOver(carried: CarriedPane, launch: Launch | undefined, adopt?: (listeners: PtyListeners) => PaneProcess): void {
    const { state, since, unseen, monitor, keyboardOwner } = carried;
    // A pane whose process was on its way in or out stays as it was restored.
    if (!adopt && state !== this.state) return;
    this.set({ launch: launch ?? undefined, state, since, unseen });
    if (!adopt) return;
    this.input.keyboardOwner = keyboardOwner;
    this.set({ usage: carried.usage ?? NO_USAGE });
    if (monitor) {
      this.follow(adopt, (exitCode) => this.onProgramExit(exitCode));
      this.set({ monitor: this.newMonitor(monitor) });
    } else {
      this.set({ state: 'starting' });
      this.adoptedStep = this.followStep(adopt);
    }
  }

  markScreenCarried(): void {
    this.set({ screenCarried: true });
  }

  /** Starts the pane's program. `extraArgs` choose the id of a new conversation, for an agent that takes one. */
  start(launch: Launch, extraArgs: string[]): void {
    if (launch.note) this.note(launch.note);
    const command = { ...launch, args: [...launch.args, ...extraArgs] };
    this.follow(this.starter(command, this.cwd), (exitCode) => this.onProgramExit(exitCode));
    this.set({ launch, monitor: this.newMonitor(), exitCode: null });
    this.followMonitor();
    this.project.changed();
  }

  /** Whether the next `runStep` will only wait for a step that the last host started. */
  get hasAdoptedStep(): boolean {
    return this.adoptedStep !== undefined;
  }

  /**
   * Runs a command that comes before the pane's program, such as a set-up, at the top of the worktree. Resolves to its
   * exit code, or to undefined if the pane hangs up on it first.
   */
  async runStep(command: Command): Promise<number | undefined> {
    const { adoptedStep } = this;
    this.adoptedStep = undefined;
    if (adoptedStep) return adoptedStep;
    const env = await forWorktree(this.worktree, this.program, command.env);
    if (this.closed) return undefined;
    const outcome = this.followStep(this.starter({ ...command, env }, this.worktree?.path ?? this.cwd));
    this.project.changed();
    return outcome;
  }

  /** Hangs up on the process, and stops following it. */
  detachProcess(): void {
    this.process?.hangUp();
    this.monitor?.dispose();
    this.endStep?.();
    this.process = this.endStep = undefined;
    this.set({ monitor: undefined, revivesAgent: false, usage: NO_USAGE });
  }

  /** Shows the pane as waiting for the answer to a question of canopy's own, until `markStarting` is called. */
  markWaiting(question: string): void {
    this.ownQuestion = question;
    this.enter('waiting');
  }

  /** Shows the pane as on its way to starting its program. */
  markStarting(): void {
    this.ownQuestion = undefined;
    this.process?.resize(this.emulator.cols, this.emulator.rows);
    this.enter('starting');
  }

  /** Call once the pane's processes have been ended. */
  markAsleep(): void {
    this.enter('asleep');
    this.project.changed();
  }

  /** Has an exited pane saved as asleep. Nobody is told, as this is only for a host that is stopping. */
  forgetExit(): void {
    this.set({ state: 'asleep', exitCode: null });
  }

  /** Only the project calls this, when it has removed the pane. */
  markClosed(): void {
    this.set({ closed: true });
    this.emit('closed');
  }

  markSeen(): void {
    if (!this.unseen) return;
    this.set({ unseen: false });
    this.emit('noted');
  }

  setRevivesAgent(revivesAgent: boolean): void {
    this.set({ revivesAgent });
    this.followMonitor();
  }

  /** Changes and saves the details that have no bearing on the running process. */
  update(
    details: Partial<Pick<Pane, 'name' | 'cwd' | 'colour' | 'marked' | 'conversation' | 'task' | 'modelUsage'>>,
  ): void {
    const before = this.conversation?.id;
    this.set(details);
    if (this.conversation?.id !== before) this.project.host.emit('conversationChanged', this);
    this.project.changed();
  }

  recordUsage(processes: Counted[], at: number): void {
    this.meter.record(processes, at);
    const { ports } = this.usage;
    this.set({ usage: this.meter.usage });
    if (`${ports}` !== `${this.usage.ports}`) this.emit('noted');
  }

  /** Makes whoever waits in `until` look again, after a change that is not the pane's own. */
  recheck(): void {
    this.emit('evidence');
  }

  /** Writes a line from canopy on the pane's screen. */
  note(text: string): void {
    this.emulator.write(`\x1b[2m${visibleText(text)}\x1b[0m\r\n`);
  }

  mustBeRunning(): void {
    if (!this.pty)
      throw new UserError(
        `${this.name} ${this.state === 'exited' ? 'has exited' : `is ${this.state}`}, so it takes no input. "canopy restart ${this.name}" starts it.`,
      );
  }

  takeSizeFrom(layout: ClientLayout): void {
    this.set({ layout });
  }

  resize(size: Size): void {
    if (this.sizeToRestore) this.sizeToRestore = size;
    else this.applySize(size);
  }

  /** Gives the pane this size whatever its tile's is, until it is called with none. */
  holdSize(size: Size | undefined): void {
    const fitted = this.sizeToRestore ?? { cols: this.emulator.cols, rows: this.emulator.rows };
    this.sizeToRestore = size && fitted;
    this.applySize(size ?? fitted);
  }

  private applySize({ cols, rows }: Size): void {
    if (cols === this.emulator.cols && rows === this.emulator.rows) return;
    this.monitor?.resized();
    this.emulator.resize(cols, rows);
    this.pty?.resize(cols, rows);
    this.emit('resize');
  }

  private starter({ file, args, env }: Command, cwd: string): (listeners: PtyListeners) => PaneProcess {
    const { emulator, id, mark, program } = this;
    const worktree = this.worktree && {
      path: this.worktree.path,
      port: this.worktree.port + (program.service?.portOffset ?? 0),
    };
    const { cols, rows } = emulator;
    return (listeners) =>
      startProcess({
        file,
        args,
        cwd,
        env: paneEnvironment(env, { id, mark, worktree, cwd }),
        cols,
        rows,
        ...listeners,
      });
  }

  /** Makes the process that `obtain` starts or adopts the pane's own. */
  private follow(obtain: (listeners: PtyListeners) => PaneProcess, onExit: (exitCode: number) => void): void {
    const obtained: PaneProcess = obtain({
      onOutput: (data) => {
        this.emit('output', data);
        this.emulator.write(data);
        noteWork();
      },
      // After a restart, the exit of the last process may come when the next one already runs.
      onExit: (exitCode) => this.process === obtained && onExit(exitCode),
    });
    this.process = obtained;
    this.set({ lastPid: obtained.pid });
    this.emit('spawned');
  }

  private followStep(obtain: (listeners: PtyListeners) => PaneProcess): Promise<number | undefined> {
    return new Promise((resolve) => {
      this.follow(obtain, (exitCode) => {
        resolve(exitCode);
        this.detachProcess();
      });
      this.endStep = resolve;
    });
  }

  private onProgramExit(exitCode: number): void {
    this.detachProcess();
    this.set({ exitCode });
    this.enter('exited');
  }

  private newMonitor(memory?: MonitorMemory): PaneMonitor {
    const { host } = this.project;
    return new PaneMonitor({
      emulator: this.emulator,
      clock: realClock,
      program: host.agents.get(this.program.agent ?? '') ?? (this.isShell ? 'shell' : 'command'),
      agents: () => host.agents.values(),
      onChange: () => this.followMonitor(),
      memory,
    });
  }

  private followMonitor(): void {
    if (!this.monitor) return;
    // A server runs for good, which is neither work that will end nor a call for the user.
    this.enter(this.program.service ? 'idle' : this.revivesAgent ? 'starting' : this.monitor.verdict.state);
  }

  private enter(state: PaneState): void {
    const before = this.state;
    const { host } = this.project;
    if (state !== before) {
      const unseen = state === 'idle' && (before === 'working' || before === 'waiting');
      this.set({ state, since: Date.now(), unseen });
      host.emit('paneState', this, before);
    }
    this.emit('evidence');
    host.changed();
  }

  /** The one place where the read-only fields change. */
  private set(fields: Partial<Pane>): void {
    Object.assign(this, fields);
  }
}
