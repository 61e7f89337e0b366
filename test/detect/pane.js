import { agentCatalogue } from '../../src/agents/catalogue.ts';
import { PaneMonitor } from '../../src/host/core/panes/monitor.ts';
import { VirtualClock } from '../../src/host/features/detection/replay.ts';
import { Emulator } from '../../src/panes/emulator/emulator.ts';

export const agents = agentCatalogue({});
const SAMPLE_MS = 250;

/** A real emulator and monitor on a virtual clock. The test plays both the program and the user. */
export class Pane {
  /** Every state it has been in, in order. */
  states = [];
  changes = 0;
  #cpuMs = 0;

  constructor(program = 'generic', { cols = 80, rows = 24, known = agents } = {}) {
    this.clock = new VirtualClock();
    this.emulator = new Emulator({ cols, rows, clock: this.clock });
    this.monitor = new PaneMonitor({
      emulator: this.emulator,
      clock: this.clock,
      program: known.get(program) ?? program,
      agents: () => known.values(),
      onChange: () => {
        this.changes++;
        if (this.state !== this.states.at(-1)) this.states.push(this.state);
      },
    });
  }

  get state() {
    return this.monitor.verdict.state;
  }

  look() {
    return this.monitor.look();
  }

  wait(ms) {
    this.clock.advanceTo(this.clock.now() + ms);
    return this;
  }

  print(text) {
    this.emulator.write(text.replaceAll('\n', '\r\n'));
    return this;
  }

  /** Draws a whole screen, with the cursor at `‸`; without one, the cursor is hidden below the text. */
  draw(...lines) {
    const text = lines.join('\n');
    const cursor = text.includes('‸') ? '\x1b8\x1b[?25h' : '\n\x1b[?25l';
    return this.print(`\x1b[H\x1b[2J${text.replace('‸', '\x1b7')}${cursor}`);
  }

  /** An input box, with lines above and below it. */
  box({ above = [], draft = '', footer = '  model · ? for shortcuts' } = {}) {
    const rule = '─'.repeat(this.emulator.cols);
    return this.draw(...above, '', rule, `❯ ${draft.replaceAll('\n', '\n  ')}‸`, rule, footer);
  }

  /** Calls `frame` every `stepMs`. */
  animate(ms, frame, stepMs = 100) {
    for (let step = 0; step * stepMs < ms; step++) {
      frame(step);
      this.wait(stepMs);
    }
    return this;
  }

  send(bytes) {
    this.monitor.input(bytes);
    return this;
  }

  /** Types a message into the box and presses Enter. */
  submit(text) {
    return this.send(text)
      .box({ draft: text })
      .wait(200)
      .send('\r')
      .box({ above: [`❯ ${text}`] });
  }

  resize(cols, rows) {
    this.emulator.resize(cols, rows);
    this.monitor.resized();
    return this;
  }

  /** Lets time pass while the process tree uses this share of a core. */
  compute(share, ms) {
    for (let passed = 0; passed < ms; passed += SAMPLE_MS) {
      this.wait(SAMPLE_MS);
      this.#cpuMs += share * SAMPLE_MS;
      this.monitor.processes({ cpuMs: this.#cpuMs, foreground: null, commands: [] });
    }
    return this;
  }

  /** A sample in which this command, or with no words the shell, is in the foreground. */
  foreground(...argv) {
    const foreground = argv.length ? { pid: 100 + argv.join().length, argv } : null;
    this.monitor.processes({ cpuMs: 0, foreground, commands: [argv.length ? argv : ['-bash']] });
    return this.wait(50);
  }

  report(payload) {
    return this.print(`\x1b]7501;${payload}\x1b\\`);
  }

  title(text) {
    return this.print(`\x1b]0;${text}\x07`);
  }
}

/** An agent that has booted and rests at its input box. */
export const restingAgent = (program, options) => new Pane(program, options).box().wait(3000);

export const spinner = (step) => '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'[step % 10];
