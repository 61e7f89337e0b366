import { randomBytes } from 'node:crypto';
import type { Agent } from '../../../agents/agent.ts';
import type { Asking } from '../../../detect/asking.ts';
import type { DetectorMemory, Explanation } from '../../../detect/detector.ts';
import { Detector, type Program } from '../../../detect/detector.ts';
import { noOf, refuses, yesOf } from '../../../detect/screen/options.ts';
import type { Look, Verdict } from '../../../detect/verdict.ts';
import type { Clock } from '../../../panes/clock.ts';
import type { Emulator } from '../../../panes/emulator/emulator.ts';
import type { TreeSample } from '../../../panes/processes/trees.ts';
import type { OpenDialog } from '../../../protocol/dialog.ts';
import { logFailure } from '../log.ts';

/** Output is judged no sooner than this, which keeps the work off the path of a key's echo. */
const EVALUATE_AFTER_MS = 10;
/** All panes are judged on one beat, so that many busy ones wake the host once. */
const BEAT_MS = 40;
/** A pane that is known to be at work, or that shows the echo of a sentence, has little news in each frame. */
const SLOW_BEAT_MS = 5 * BEAT_MS;
/** Characters that follow each other this closely are typing, rather than single keys that are commands. */
export const TYPING_GAP_MS = 300;
const CHARACTER = /^[^\0-\x1f]{1,2}$/;
/** The foreground process tends to change around output and Enter. */
const SAMPLE_AFTER_ACTIVITY_MS = 2000;

export interface MonitorMemory {
  detector: DetectorMemory;
  idPrefix: string;
}

interface PaneMonitorOptions {
  /** What the last host knew, for a program that has been running. */
  memory?: MonitorMemory | undefined;
  emulator: Emulator;
  clock: Clock;
  program: Program;
  agents: () => Iterable<Agent>;
  /** The verdict, the agent or `look()` has changed. Always called from a timer, never from inside a method. */
  onChange: () => void;
}

/** Feeds one pane's detector, and runs it only when something has happened or one of its time limits runs out. */
export class PaneMonitor {
  /** These listeners are told the CPU time of each sample. */
  readonly cpuListeners = new Set<(cpuMs: number) => void>();
  private readonly detector: Detector;
  private readonly emulator: Emulator;
  private readonly clock: Clock;
  private readonly onChange: () => void;
  private timer: { at: number; cancel: () => void } | undefined;
  private activeAt: number;
  private characterAt = Number.NEGATIVE_INFINITY;
  private typingUntil = Number.NEGATIVE_INFINITY;
  private announced = '';
  private foreground = '';
  private disposed = false;
  /** The start of its dialogs' ids, so that none is valid for another pane or process. */
  private readonly idPrefix: string;

  constructor({ emulator, clock, program, agents, onChange, memory }: PaneMonitorOptions) {
    this.emulator = emulator;
    this.clock = clock;
    this.onChange = onChange;
    this.activeAt = clock.now();
    this.detector = new Detector(program, agents, emulator.screen(), clock.now());
    this.idPrefix = memory?.idPrefix ?? randomBytes(3).toString('hex');
    if (memory) logFailure(() => this.detector.resume(memory.detector, clock.now()));
    emulator.on('change', this.stir).on('report', this.report);
    this.stir();
  }

  get verdict(): Verdict {
    return this.detector.verdict;
  }

  get agent(): Agent | null {
    return this.detector.agent;
  }

  get actsAsAgent(): boolean {
    return this.detector.actsAsAgent;
  }

  /** The open dialog, as of the last evaluation. */
  get dialog(): OpenDialog | null {
    const { asking } = this.detector;
    if (!asking) return null;
    const { asks: question, subject, body: text, blind, options: all } = asking.dialog;
    const options = (blind ? all.filter(refuses) : all).map(({ number, label }) => ({ number, label }));
    const yes = (blind ? undefined : yesOf(all))?.number ?? null;
    const no = noOf(all)?.number ?? null;
    const id = `${this.idPrefix}-${asking.serial}`;
    return { id, question, subject, options, yes, no, text, cutOff: asking.shown.cutOff, blind };
  }

  get entered(): string {
    return this.detector.entered;
  }

  /** Whether frequent samples matter now: for the CPU during a turn, or to follow a shell's foreground job. */
  get wantsSamples(): boolean {
    if (this.verdict.state === 'working') return true;
    return this.detector.followsForeground && this.clock.now() - this.activeAt < SAMPLE_AFTER_ACTIVITY_MS;
  }

  /** Whether the user is in the middle of typing text. */
  get isTypedInto(): boolean {
    return this.clock.now() < this.typingUntil;
  }

  /** Takes what the user sent to the program. The terminal's own replies are left out. */
  input(bytes: string): void {
    // Enter acts on the screen as it is now.
    if (bytes.includes('\r')) this.evaluate();
    const now = this.clock.now();
    this.detector.input(bytes, now);
    // In a dialog, any character may be an answer.
    const isText = CHARACTER.test(bytes) && this.verdict.state !== 'waiting';
    this.typingUntil = isText && now - this.characterAt < TYPING_GAP_MS ? now + TYPING_GAP_MS : now;
    this.characterAt = isText ? now : Number.NEGATIVE_INFINITY;
    this.stir();
  }

  resized(): void {
    this.detector.resized(this.clock.now());
    this.stir();
  }

  processes(sample: TreeSample): void {
    this.detector.processes(sample, this.clock.now());
    for (const listener of this.cpuListeners) listener(sample.cpuMs);
    const foreground = this.detector.followsForeground ? JSON.stringify([sample.foreground, sample.commands]) : '';
    const judgedByCpu = this.verdict.state === 'working' && this.actsAsAgent;
    if (foreground !== this.foreground || judgedByCpu) this.wakeAt(this.clock.now());
    this.foreground = foreground;
  }

  /** Reads the screen as it is at this instant. */
  look(): Look {
    this.evaluate();
    return this.detector.look();
  }

  asking(): Asking | undefined {
    this.evaluate();
    return this.detector.asking;
  }

  /** Returns the last lines of what the program last said. */
  ending(count: number): string[] {
    this.evaluate();
    return this.detector.ending(this.emulator.history().slice(-count), count);
  }

  explain(): Explanation {
    this.evaluate();
    return this.detector.explain(this.clock.now());
  }

  memory(): MonitorMemory {
    return { detector: this.detector.memory(), idPrefix: this.idPrefix };
  }

  dispose(): void {
    this.disposed = true;
    this.timer?.cancel();
    this.emulator.off('change', this.stir).off('report', this.report);
  }

  private readonly stir = (): void => {
    this.activeAt = this.clock.now();
    // Without rules, the moment at which an agent's screen last moved is the evidence, so it must be seen promptly.
    const isKnownAtWork = this.verdict.state === 'working' && !(this.actsAsAgent && !this.agent?.rules.length);
    this.wakeOnBeat(isKnownAtWork || this.activeAt < this.typingUntil ? SLOW_BEAT_MS : BEAT_MS);
  };

  private readonly report = (payload: string): void => {
    this.activeAt = this.clock.now();
    this.detector.report(payload, this.activeAt);
    this.wakeOnBeat(BEAT_MS);
  };

  private wakeOnBeat(beat: number): void {
    this.wakeAt(Math.ceil((this.activeAt + EVALUATE_AFTER_MS) / beat) * beat);
  }

  private wakeAt(at: number): void {
    if (this.disposed || at >= (this.timer?.at ?? Infinity)) return;
    this.timer?.cancel();
    this.timer = { at, cancel: this.clock.at(Math.ceil(at), () => this.wake()) };
  }

  private wake(): void {
    this.timer = undefined;
    this.evaluate();
    const summary = JSON.stringify([
      this.verdict,
      this.agent?.name,
      this.actsAsAgent,
      this.detector.look(),
      this.dialog,
    ]);
    if (summary === this.announced) return;
    this.announced = summary;
    this.onChange();
  }

  private evaluate(): void {
    if (this.disposed) return;
    const { emulator } = this;
    this.wakeAt(this.detector.evaluate(emulator.screen(), emulator.modes.bracketedPaste, this.clock.now()));
  }
}
