import { closeSync } from 'node:fs';
import type { Emulator } from '../../../panes/emulator/emulator.ts';
import { type Terminal, terminals } from '../../../panes/pty.ts';
import { encodeMessage } from '../../../protocol/wire.ts';
import { messageOf } from '../../../store/errors.ts';
import { logFailure } from '../log.ts';
import type { Claim } from '../socket/claim.ts';
import { CarryFile, readCarryFile } from './carry-file.ts';
import { inherited } from './inheritance.ts';
import { type InputMessage, ReceivedInput, recordInput, waitingInput } from './input-record.ts';
import { Keeper } from './keeper.ts';
import { programFiles } from './program.ts';
import { type ReceivedScreen, replayScreen, type ScreenMessage, ScreenRecorder } from './screen-record.ts';
import { Suspects } from './suspects.ts';

const RETRY_MS = 2000;

/** The latest message with a key gives its value. One without a value removes the key, and the screen of that name. */
interface ValueMessage {
  key: string;
  value?: unknown;
}

/** What the last host left. It is empty in a host that a client has started, and once this one is ready. */
class Received {
  readonly values = new Map<string, unknown>();
  readonly screens = new Map<string, ReceivedScreen>();
  /** By pid. Whoever adopts one takes it out. */
  readonly terminals = new Map<number, Terminal>();
  /** By pid. */
  readonly inputs = new Map<number, ReceivedInput>();
  /** The last host handed over on purpose, so nothing is missing. */
  isComplete = false;

  read(): void {
    if (!inherited) return;
    for (const terminal of inherited.terminals) this.terminals.set(terminal.pid, terminal);
    for (const entry of readCarryFile([inherited.files.even, inherited.files.odd], inherited.key)) {
      const message = entry.message as ValueMessage | ScreenMessage | InputMessage | { complete: true };
      if ('complete' in message) this.isComplete = true;
      else if ('screen' in message) {
        if (message.snapshot) this.screens.set(message.screen, []);
        this.screens.get(message.screen)?.push({ message, bytes: entry.bytes });
      } else if ('input' in message) {
        const input = this.inputs.get(message.input) ?? new ReceivedInput();
        this.inputs.set(message.input, input);
        input.add(message, entry.bytes);
      } else if ('value' in message) this.values.set(message.key, message.value);
      else for (const map of [this.values, this.screens]) map.delete(message.key);
    }
  }
}

/**
 * Keeps the carry file and the keeper up to date, so that the next host can go on from wherever this one ends. Values
 * are written within the same turn of the event loop as their change, and before any request is answered.
 */
export class Carrier {
  readonly received = new Received();
  readonly suspects = new Suspects();
  private readonly keeper: Keeper;
  private readonly sources = new Map<string, { read(): unknown; written?: string }>();
  private readonly screens = new Map<string, ScreenRecorder>();
  private readonly touched = new Set<string>();
  private file: CarryFile | undefined;
  private claim: Claim | undefined;
  private keeperIsStale = true;
  private due: NodeJS.Immediate | undefined;
  private failedAt: number | undefined;

  constructor(private readonly warn: (text: string) => void) {
    this.received.read();
    const crashes = inherited && !this.received.isComplete ? inherited.crashes + 1 : 0;
    this.keeper = new Keeper(crashes, () => this.renewKeeper());
    terminals.on('change', () => this.renewKeeper());
    recordInput((message) => this.append(message));
  }

  /** Carries what `read` returns, which must be JSON. Call `touch` when that may have changed. */
  follow(key: string, read: () => unknown): void {
    this.sources.set(key, { read });
    this.touch(key);
  }

  /** Gives a new emulator the screen that the last host had under this key, unless that keeps crashing the host. */
  restoreScreen(key: string, emulator: Emulator): 'whole' | 'behind' | 'missing' {
    const { received, suspects } = this;
    const record = received.screens.get(key);
    if (!record || suspects.guilt(key) > 0) return 'missing';
    let isWhole = false;
    suspects.watch(key);
    suspects.guard(key, () => {
      logFailure(() => {
        replayScreen(emulator, record);
        isWhole = true;
      });
    });
    suspects.acquit(key);
    return isWhole ? 'whole' : 'behind';
  }

  followScreen(key: string, emulator: Emulator): ScreenRecorder {
    const recorder = new ScreenRecorder(key, emulator, (message) => this.append(message));
    this.screens.set(key, recorder);
    if (this.file) recorder.renew();
    return recorder;
  }

  touch(key: string): void {
    this.touched.add(key);
    this.flushSoon();
  }

  forget(key: string): void {
    this.screens.get(key)?.stop();
    this.screens.delete(key);
    this.sources.delete(key);
    this.touch(key);
  }

  /** Call with each socket that the host listens on. */
  hold(claim: Claim): void {
    this.claim = claim;
    this.renewKeeper();
  }

  /** Takes over from the last host for good. Until now its record was intact, for another try. */
  begin(): void {
    this.file = new CarryFile();
    this.flush();
    if (inherited) for (const descriptor of [inherited.files.even, inherited.files.odd]) closeSync(descriptor);
    this.received.values.clear();
    this.received.screens.clear();
    this.received.inputs.clear();
  }

  /** Writes what has changed. The record goes first, so that no terminal is let go before its exit is noted. */
  flush(): void {
    const { file, claim } = this;
    clearImmediate(this.due);
    this.due = undefined;
    if (!file) return;
    if (file.needsFreshStart) this.tryFreshStart(file);
    for (const key of this.touched) {
      const message = this.changeOf(key);
      if (message) file.append(message);
    }
    this.touched.clear();
    if (!this.keeperIsStale || !claim) return;
    this.keeperIsStale = false;
    const files = { ...programFiles(), even: file.even, odd: file.odd, suspects: this.suspects.descriptor };
    this.keeperIsStale = !this.keeper.replace({
      files: { ...files, listener: claim.descriptor },
      lock: claim.lock,
      key: file.key,
    });
  }

  /** Writes everything, for a host that is about to exit. */
  finish(): void {
    try {
      this.file?.startAfresh([...this.everything('all'), encodeMessage({ complete: true })]);
    } catch {
      // With no room for all the history, the next host finds what a crash would have left.
    }
    this.flush();
  }

  /** Ends the keeper, so that no host follows this one. */
  dismiss(): void {
    this.file = undefined;
    this.keeper.dismiss();
  }

  private renewKeeper(): void {
    this.keeperIsStale = true;
    this.flushSoon();
  }

  private flushSoon(): void {
    this.due ??= setImmediate(() => this.flush());
  }

  private append(message: Buffer): void {
    this.file?.append(message);
    if (this.file?.needsFreshStart) this.flushSoon();
  }

  private changeOf(key: string): Buffer | undefined {
    const source = this.sources.get(key);
    if (!source) return encodeMessage({ key });
    const value = source.read();
    const text = JSON.stringify(value);
    if (text === source.written) return undefined;
    source.written = text;
    return encodeMessage({ key, value });
  }

  private *everything(history: 'unsaved' | 'all'): Generator<Buffer> {
    for (const [key, source] of this.sources) {
      source.written = undefined;
      const message = this.changeOf(key);
      if (message) yield message;
    }
    for (const recorder of this.screens.values()) if (recorder.hasScreen) yield recorder.snapshot(history);
    yield* waitingInput();
  }

  private tryFreshStart(file: CarryFile): void {
    if (this.failedAt !== undefined && performance.now() - this.failedAt < RETRY_MS) return;
    try {
      file.startAfresh(this.everything('unsaved'));
      this.failedAt = undefined;
    } catch (error) {
      if (this.failedAt === undefined)
        this.warn(
          `Panes may not outlive a crash of the host (${messageOf(error)}). Free some space in /dev/shm or /tmp.`,
        );
      this.failedAt = performance.now();
    }
  }
}
