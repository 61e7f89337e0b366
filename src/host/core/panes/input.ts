import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { pressesEnter } from '../../../detect/signals/keys.ts';
import { encodeInput } from '../../../panes/encoding/encode-input.ts';
import { messageOf } from '../../../store/errors.ts';
import type { InputEvent } from '../../../terminal/input.ts';
import type { Pane } from './pane.ts';
import { writeReply } from './process.ts';

/** Agents take an Enter that comes straight after typed text as part of a paste. Codex does so for 120 ms. */
const ENTER_GAP_MS = 200;
/** An agent that has not shown the text by then may never do so. */
const ECHO_MS = 2000;
const LOOK_AGAIN_MS = 20;
/** Text that is read together with the Enter before it can make that a line break too. */
const AFTER_ENTER_MS = 50;

/** Returns what an Enter must wait for before it may start a turn, or undefined if there is nothing to wait for. */
type TurnPreparer = () => Promise<void> | undefined;

/** Writes to a pane's process: encodes keys as its program expects them, and keeps them in order behind an Enter. */
export class PaneInput {
  /** Locked while an Enter waits. Whatever is typed meanwhile goes after it. */
  readonly held = new Mutex();
  private turnPreparer: TurnPreparer | undefined;
  /** The foreground job when the keyboard's modes were last set. */
  keyboardOwner: string | undefined;

  constructor(private readonly pane: Pane) {
    pane.emulator.on('reply', (data) => writeReply(pane.pty, data));
    pane.emulator.on('keyboardRequest', () => {
      this.keyboardOwner = pane.pty?.foreground;
    });
  }

  prepareTurnsWith(preparer: TurnPreparer): void {
    this.turnPreparer = preparer;
  }

  /** Gets ready for a turn that an Enter may start. Returns undefined if there is nothing to wait for. */
  beforeTurn(): Promise<void> | undefined {
    return this.turnPreparer?.();
  }

  /** Sends an event, or raw bytes, after any input that is held. */
  send(input: InputEvent | Buffer): void {
    if (this.pane.state === 'asleep' && !Buffer.isBuffer(input)) this.pane.emit('disturbed', input);
    else this.write(this.encode(input));
  }

  /** Sends without waiting. The caller must have just looked at the screen, and awaited `beforeTurn` if need be. */
  sendNow(input: InputEvent | Buffer): void {
    this.writeNow(this.encode(input));
  }

  /** An Enter that may start a turn waits for `beforeTurn`, and whatever follows waits behind it. */
  private write(bytes: Buffer): void {
    if (bytes.length === 0) return;
    const { held, pane } = this;
    const { monitor } = pane;
    const enters = Boolean(monitor?.agent) && pressesEnter(bytes.toString());
    const isBehind = held.isLocked();
    const ready = enters && !isBehind ? this.beforeTurn() : undefined;
    if (!isBehind && !ready) return this.writeNow(bytes);
    const hadDialog = monitor?.look().dialog;
    const release = async () => {
      if (isBehind) await (enters ? textSettled(pane) : pastEnter(pane));
      if (enters) await (ready ?? this.beforeTurn());
      // A key must not answer a dialog that opened after it was pressed.
      if (pane.monitor === monitor && (hadDialog || !monitor?.look().dialog)) this.writeNow(bytes);
    };
    held.runExclusive(release).catch((error) => pane.project.host.warn(`${pane.name}: ${messageOf(error)}`));
  }

  private writeNow(bytes: Buffer): void {
    if (bytes.length === 0) return;
    const { pane } = this;
    pane.pty?.write(bytes);
    const keys = bytes.toString();
    pane.monitor?.input(keys);
    pane.emit('input', keys);
  }

  private encode(input: InputEvent | Buffer): Buffer {
    if (Buffer.isBuffer(input)) return input;
    if (input.type === 'key') this.dropAbandonedKeyboardModes();
    return encodeInput(input, this.pane.emulator.modes, this.pane.agent?.newline);
  }

  /** A program that is killed leaves its key encoding on, and the shell would then read every chord as text. */
  private dropAbandonedKeyboardModes(): void {
    const { emulator, isShell, pty, launch } = this.pane;
    const { keyboard } = emulator;
    if (!isShell || !(keyboard.kittyFlags || keyboard.modifyOtherKeys)) return;
    const foreground = pty?.foreground;
    if (foreground !== this.keyboardOwner && basename(foreground ?? '') === basename(launch?.programFile ?? ''))
      keyboard.reset();
  }
}

/**
 * Resolves when an agent will take Enter as Enter. The gap counts from when its draft last changed, since a busy agent
 * reads text long after it was written. `isWhole` says whether a draft is all that was typed.
 */
export async function textSettled(pane: Pane, isWhole = (draft: string) => draft !== ''): Promise<void> {
  const { agent, monitor } = pane;
  if (!agent || !monitor) return;
  const gapMs = Math.max(ENTER_GAP_MS, agent.enterDelayMs);
  const { key, enter } = monitor.explain().msSince;
  if (key === null || key > (enter ?? Infinity) || key > ECHO_MS + gapMs) return;
  const began = performance.now();
  let shown = { draft: monitor.look().draft, at: began };
  while (pane.monitor === monitor) {
    await delay(LOOK_AGAIN_MS);
    // Output that came while the timer ran is read first.
    await new Promise(setImmediate);
    const { draft, input } = monitor.look();
    const now = performance.now();
    if (draft !== shown.draft) shown = { draft, at: now };
    if (now - shown.at >= gapMs && (input === 'absent' || isWhole(draft))) return;
    if (now - began >= ECHO_MS + gapMs) return;
  }
}

/** Resolves when text that was held behind an Enter may follow it. */
async function pastEnter({ monitor }: Pane): Promise<void> {
  const sinceMs = monitor?.explain().msSince.enter ?? Infinity;
  if (sinceMs < AFTER_ENTER_MS) await delay(AFTER_ENTER_MS - sinceMs);
}
