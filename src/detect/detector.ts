import type { Agent } from '../agents/agent.ts';
import { recogniseAgent } from '../agents/recognise.ts';
import type { PackedRow } from '../terminal/packed-row.ts';
import type { Screen } from '../terminal/screen.ts';
import { AgentMachine } from './agent-machine.ts';
import { type Asking, AskingTracker } from './asking.ts';
import { CommandMachine } from './command-machine.ts';
import { Moment } from './moment.ts';
import { endingOf } from './screen/ending.ts';
import { Signals } from './signals/signals.ts';
import { type Look, type Machine, type Verdict, verdict } from './verdict.ts';

/** What a pane was started as. `generic` is an agent for which there are no rules. */
export type Program = Agent | 'shell' | 'command' | 'generic';

export type Explanation = ReturnType<Detector['explain']>;

export type DetectorMemory = ReturnType<Detector['memory']>;

interface ProcessSample {
  cpuMs: number;
  foreground: { pid: number; argv: string[] } | null;
  commands: string[][];
}

/** Works out one pane's state. It has no timers and does no I/O: screens, input, samples and the time are passed in. */
export class Detector {
  verdict: Verdict = verdict('starting', 'it has only just started');
  agent: Agent | null;
  private readonly signals = new Signals();
  private readonly askings = new AskingTracker(this.signals.keys);
  private machine: Machine;
  private sample: ProcessSample = { cpuMs: 0, foreground: null, commands: [] };
  private stale = true;

  constructor(
    private readonly program: Program,
    private readonly agents: () => Iterable<Agent>,
    private screen: Screen,
    now: number,
  ) {
    this.agent = typeof program === 'string' ? null : program;
    this.machine = this.newMachine(now);
  }

  /** Whether the foreground process decides what the pane is. */
  get followsForeground(): boolean {
    return this.program === 'shell' || this.program === 'command';
  }

  /** The text that was typed before the last Enter, as far as the keys tell. */
  get entered(): string {
    return this.signals.keys.entered;
  }

  /** Whether it is judged as an agent: it is one, or it is a command that has shown an agent's kind of input box. */
  get actsAsAgent(): boolean {
    return this.machine instanceof AgentMachine;
  }

  input(bytes: string, now: number): void {
    const { keys, reports } = this.signals;
    const enters = keys.enters;
    keys.input(bytes, now);
    if (keys.enters === enters) return;
    this.machine.entered?.(now);
    // A plain command's status report holds only until the user's next input.
    if (this.machine instanceof CommandMachine) reports.forget();
  }

  resized(now: number): void {
    this.signals.keys.resized(now);
  }

  report(payload: string, now: number): void {
    this.signals.reports.receive(payload, now);
  }

  processes(sample: ProcessSample, now: number): void {
    const before = this.sample;
    this.sample = sample;
    this.signals.cpu.sample(sample.cpuMs, now);
    if (!this.followsForeground) return;
    if (before.foreground?.pid !== sample.foreground?.pid) {
      this.stale = true;
      if (before.foreground) this.signals.reports.forget();
    }
    const { foreground, commands } = sample;
    const agent = recogniseAgent(foreground ? [foreground.argv, ...commands] : commands, this.agents());
    const guessEnded =
      !this.agent && this.actsAsAgent && before.foreground !== null && before.foreground.pid !== foreground?.pid;
    if (agent?.name === this.agent?.name && !guessEnded) return;
    this.agent = agent;
    this.machine = this.newMachine(now);
    this.signals.motion.endRun();
    this.stale = true;
  }

  /** Brings the verdict up to date, and returns when it may next change if nothing else happens. */
  evaluate(screen: Screen, bracketedPaste: boolean, now: number): number {
    if (bracketedPaste || this.signals.pasteMode === 'on') this.signals.pasteMode = bracketedPaste ? 'on' : 'off';
    const changed = this.stale || screen !== this.screen;
    this.screen = screen;
    if (changed) this.see(now);
    this.stale = false;
    const moment = new Moment(now);
    this.verdict = this.machine.decide(moment);
    this.askings.follow(this.machine.dialog, this.verdict.state === 'waiting', moment);
    return moment.nextDeadline;
  }

  get asking(): Asking | undefined {
    return this.askings.current;
  }

  /** Returns the last lines that the program printed above its input. `history` is what has scrolled off the screen. */
  ending(history: readonly PackedRow[], count: number): string[] {
    const { reading } = this.machine;
    const { rows, cursor, alternate } = this.screen;
    const above = (reading?.lines ?? rows).slice(0, reading?.prompt?.top ?? (alternate ? undefined : cursor.y));
    return endingOf([...(alternate ? [] : history), ...above], this.signals.keys.entered, count);
  }

  look(): Look {
    return this.machine.look();
  }

  /** Returns what has been learnt of the program that its screen does not show, as JSON. */
  memory() {
    const { keys, reports, pasteMode } = this.signals;
    const { foreground, commands } = this.sample;
    const { typed, entered, focused } = keys;
    const answeredReport = Math.max(keys.enterAt, keys.interruptAt) > (reports.current?.at ?? Infinity);
    return {
      ...{ verdict: this.verdict, foreground, commands, pasteMode, typed, entered, focused },
      actsAsAgent: this.actsAsAgent,
      reports: answeredReport ? [] : reports.memory(),
      machine: this.machine.memory?.() ?? {},
      askings: this.askings.memory(),
    };
  }

  /** Makes a new detector go on from another's memory, with the screen as it was then. */
  resume(memory: DetectorMemory, now: number): void {
    const { foreground, commands, typed, entered, focused } = memory;
    const { keys, reports, motion } = this.signals;
    // An infinite CPU time is no base for the next sample.
    this.processes({ cpuMs: Infinity, foreground, commands }, now);
    // The input box that gave an unknown agent away may be hidden by a dialog now.
    if (memory.actsAsAgent && !this.actsAsAgent) this.machine = this.unknownAgent(now);
    Object.assign(keys, { typed, entered, focused });
    this.signals.pasteMode = memory.pasteMode;
    reports.resume(memory.reports, now);
    this.machine.resume(memory.verdict, memory.machine, now);
    this.askings.resume(memory.askings, now);
    this.machine.see(this.screen, now);
    // The screen is new to this detector, but the program has not just drawn it.
    motion.endRun();
    this.verdict = memory.verdict;
    this.askings.follow(this.machine.dialog, this.verdict.state === 'waiting', new Moment(now));
  }

  /** Returns the evidence as plain data. Times are milliseconds ago, or null for never. */
  explain(now: number) {
    const { verdict, agent, signals } = this;
    const { reading } = this.machine;
    const look = this.look();
    const { keys, motion, cpu, reports } = signals;
    const ago = (at: number) => (Number.isFinite(at) ? Math.round(now - at) : null);
    const report = reports.current;
    return {
      ...verdict,
      agent: agent?.name ?? null,
      foreground: this.sample.foreground,
      input: look.input,
      inputDoubt: reading?.prompt?.doubt ?? null,
      dialog: look.dialog,
      dialogOverDraft: Boolean(look.dialog && reading?.prompt?.draft),
      report: report ? { state: report.state, message: report.message, msAgo: ago(report.at) } : null,
      regions: reading?.regions ?? null,
      rules: (agent?.rules ?? []).map((rule) => ({
        state: rule.state,
        region: rule.region,
        pattern: rule.pattern.source,
        matches: reading?.matches.includes(rule) ?? false,
      })),
      msSince: {
        newText: ago(motion.textAt),
        unprovokedText: ago(motion.run.to),
        newTitle: ago(motion.titleAt),
        key: ago(keys.keyAt),
        enter: ago(keys.enterAt),
        interrupt: ago(keys.interruptAt),
        resize: ago(keys.resizedAt),
      },
      cpu: { percent: Math.round(cpu.share * 100), busy: cpu.busy, msAgo: ago(cpu.sampledAt) },
    };
  }

  /** Reads the screen. A command is judged as an agent from when it shows an input box, until a shell's prompt shows. */
  private see(now: number): void {
    const { machine, screen } = this;
    machine.see(screen, now);
    if (this.agent || !this.followsForeground) return;
    if (machine instanceof CommandMachine && machine.showsChatInput) this.machine = this.unknownAgent(now);
    else if (machine instanceof AgentMachine && machine.isAtShellPrompt(screen)) this.machine = this.newMachine(now);
    if (this.machine !== machine) this.machine.see(screen, now);
  }

  private unknownAgent(now: number): Machine {
    return new AgentMachine({ rules: [] }, this.signals, this.screen, now);
  }

  private newMachine(now: number): Machine {
    const rules = this.agent ?? (this.program === 'generic' ? { rules: [] } : undefined);
    if (rules) return new AgentMachine(rules, this.signals, this.screen, now);
    const own = () => (this.program === 'command' ? (this.sample.commands[0] ?? []) : null);
    return new CommandMachine(this.signals, this.screen, () => this.sample.foreground?.argv ?? own());
  }
}
