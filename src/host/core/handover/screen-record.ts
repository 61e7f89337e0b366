// A screen is carried as a snapshot and all that has been written to it since, so that a crash loses none of it.

import type { Emulator, EmulatorSnapshot } from '../../../panes/emulator/emulator.ts';
import type { Pty } from '../../../panes/pty.ts';
import { encodeMessage, encoderOf } from '../../../protocol/wire.ts';

/** After this much output a new snapshot is due, so that the next host has little to replay. */
const MOST_OUTPUT_BYTES = 256 * 1024;
/** A flood gets a snapshot only this often, or when the carry file starts afresh. */
const SNAPSHOT_EVERY_MS = 1000;
/** A program sees a change of size only if it lasts. */
const REDRAW_MS = 150;

/** One with nothing but `screen` is output, which is in the message's bytes. A snapshot has its history there. */
export interface ScreenMessage {
  screen: string;
  snapshot?: EmulatorSnapshot;
  size?: [cols: number, rows: number];
}

export type ReceivedScreen = { message: ScreenMessage; bytes: Buffer }[];

/** Brings a new emulator to where the record ends. */
export function replayScreen(emulator: Emulator, record: ReceivedScreen): void {
  for (const { message, bytes } of record) {
    if (message.snapshot) emulator.restore(message.snapshot, bytes);
    else if (message.size) emulator.resize(...message.size);
    else emulator.write(bytes);
  }
}

/** Programs draw their whole screen again when its size changes. */
export function makeRedraw(pty: Pty, emulator: Emulator): void {
  pty.resize(emulator.cols - 1, emulator.rows);
  setTimeout(() => pty.resize(emulator.cols, emulator.rows), REDRAW_MS);
}

export class ScreenRecorder {
  private readonly encodeOutput: (data: Buffer) => Buffer;
  private outputBytes = 0;
  private snapshotAt = 0;
  /** The last snapshot, while it is still true and holds no history. */
  private unchanged: Buffer | undefined;

  constructor(
    private readonly screen: string,
    private readonly emulator: Emulator,
    private readonly append: (message: Buffer) => void,
  ) {
    this.encodeOutput = encoderOf({ screen } satisfies ScreenMessage);
    emulator.on('made', this.renew).on('write', this.onWrite).on('resize', this.onResize);
  }

  /** A screen that has never been needed is not carried. The next host finds it on disk, as this one would have. */
  get hasScreen(): boolean {
    return this.emulator.isMade;
  }

  /** Returns the message with which a record starts. */
  snapshot(history: 'unsaved' | 'all' = 'unsaved'): Buffer {
    this.outputBytes = 0;
    this.snapshotAt = performance.now();
    if (this.unchanged && history === 'unsaved') return this.unchanged;
    const { snapshot, history: rows } = this.emulator.snapshot(history);
    const message = this.encode({ snapshot }, rows);
    this.unchanged = rows.length === 0 ? message : undefined;
    return message;
  }

  /** Call when the emulator has changed other than through output or a resize. */
  readonly renew = (): void => {
    this.unchanged = undefined;
    if (this.hasScreen) this.append(this.snapshot());
  };

  stop(): void {
    this.emulator.off('made', this.renew).off('write', this.onWrite).off('resize', this.onResize);
  }

  private readonly onWrite = (data: Buffer): void => {
    if (this.outputBytes > MOST_OUTPUT_BYTES && performance.now() - this.snapshotAt >= SNAPSHOT_EVERY_MS) this.renew();
    this.unchanged = undefined;
    this.outputBytes += data.length;
    this.append(this.encodeOutput(data));
  };

  private readonly onResize = (cols: number, rows: number): void => {
    this.unchanged = undefined;
    this.append(this.encode({ size: [cols, rows] }));
  };

  private encode(fields: Omit<ScreenMessage, 'screen'>, bytes?: Buffer): Buffer {
    return encodeMessage({ screen: this.screen, ...fields }, bytes);
  }
}
