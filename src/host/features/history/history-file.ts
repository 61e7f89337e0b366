import { createHash } from 'node:crypto';
import { constants, readFileSync, truncateSync } from 'node:fs';
import { access, open, readFile, rm } from 'node:fs/promises';
import { Mutex } from 'async-mutex';
import { z } from 'zod';
import type { Emulator } from '../../../panes/emulator/emulator.ts';
import { relearnBeforeSave } from '../../../panes/env-files.ts';
import { rowsToRemember } from '../../../panes/masking.ts';
import { secrets } from '../../../panes/secrets.ts';
import { codeOf, messageOf } from '../../../store/errors.ts';
import { fromNewerCanopy, setAside, writeAtomically } from '../../../store/stored-file.ts';
import { continuesPrevious, joinRows, type PackedRow, splitRows } from '../../../terminal/packed-row.ts';
import { rowAnsi, rowToReplay } from '../../../terminal/sgr.ts';
import {
  decodeFrames,
  encodeFrame,
  type Frame,
  HEADER,
  HISTORY_VERSION,
  historyRows,
  isSafeRow,
  maskFrame,
  mergeFrames,
  versionOf,
} from './format.ts';

/** A file is compacted when it is this much more than twice its size after the last time. */
const SLACK_BYTES = 512 * 1024;

const digest = (...parts: Buffer[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');

/** The last two parts of a frame, which hold a pane's screen. */
type View = Omit<Frame, 'history'>;

function viewOf(emulator: Emulator): View {
  const { scrollback, modes } = emulator;
  return {
    below: joinRows(scrollback.unpacked(Math.max(1, scrollback.usedRows()))),
    fullScreen: joinRows(modes.alternateScreen ? emulator.screen().rows : []),
  };
}

function showView(emulator: Emulator, { below, fullScreen }: View): void {
  const lines = splitRows(below)
    .filter(isSafeRow)
    .map((row, index) => (index === 0 || continuesPrevious(row) ? '' : '\r\n') + rowToReplay(row));
  const placed = splitRows(fullScreen).map((row, y) => (isSafeRow(row) ? `\x1b[${y + 1}H${rowAnsi(row)}` : ''));
  const alternate = placed.length > 0 ? `\x1b[?1049h\x1b[?7l${placed.join('')}` : '';
  emulator.write(`${lines.join('')}${alternate}\x1b[?25l`);
}

const reach = z.object({ size: z.number(), savedEnd: z.number() });

/** How far the file goes, and how far it will if the write under way succeeds. A host may die at any point of that. */
export const progressSchema = z.object({ done: reach.optional(), next: reach.optional() });
type Progress = z.infer<typeof progressSchema>;

/** One pane's history and screen on disk. Rows are appended; expired ones are dropped when the file is compacted. */
export class HistoryFile {
  /** The rows before this number are in the file. */
  savedEnd = 0;
  private changed = false;
  /** Where the next frame goes; 0 if there is no file to add to. */
  private size = 0;
  private compactSize = 0;
  private savedView = '';
  /** They are kept unmasked, to recognise a credential that the next save finishes. */
  private lastSavedRows: PackedRow[] = [];
  /** The generation of secrets with which all of the file was masked. */
  private maskedAt = 0;
  private mustNotWrite = false;
  /** Set while the file waits to be loaded. */
  private loadNow: (() => void) | undefined;
  private readonly mutex = new Mutex();

  constructor(
    readonly path: string,
    private readonly emulator: Emulator,
    /** Tells the next host. */
    private readonly note: (progress: Progress) => void = () => {},
  ) {
    emulator.on('change', () => {
      this.changed = true;
    });
  }

  get unsaved(): boolean {
    return this.changed && !this.mustNotWrite;
  }

  /** Whether it may hold a credential that the host learnt of only after it was saved. */
  get unmasked(): boolean {
    return (this.size > 0 || !!this.loadNow) && !this.mustNotWrite && this.maskedAt < secrets.generation;
  }

  get overgrown(): boolean {
    return this.size > 2 * this.compactSize + SLACK_BYTES;
  }

  /**
   * Puts the last saved screen into the emulator, unless the last host has handed that over along with its `progress`.
   * Older rows stay on disk until they are asked for.
   */
  load(warn: (message: string) => void, progress?: Progress): Promise<void> {
    return this.mutex.runExclusive(async () => {
      this.changed ||= progress !== undefined;
      try {
        this.takeUp(await readFile(this.path), warn, progress);
      } catch (error) {
        await this.giveUp(error, warn);
      }
    });
  }

  /** Loads the file when the screen is first needed. It is then read at once, as output may follow in the same turn. */
  loadWhenNeeded(warn: (message: string) => void): void {
    const loadNow = () => {
      this.loadNow = undefined;
      this.emulator.off('made', loadNow);
      try {
        this.takeUp(readFileSync(this.path), warn);
      } catch (error) {
        void this.mutex.runExclusive(() => this.giveUp(error, warn));
      }
    };
    this.loadNow = loadNow;
    if (this.emulator.isMade) loadNow();
    else this.emulator.on('made', loadNow);
  }

  /** Waits for a save that is under way, and writes only what is new. If it rejects, the next call tries again. */
  save(): Promise<void> {
    return this.mutex.runExclusive(async () => {
      if (!this.unsaved) return;
      this.changed = false;
      await this.write().catch((error) => {
        this.changed = true;
        throw error;
      });
    });
  }

  /** If the file has been deleted, the next save writes all that memory holds. */
  noticeLoss(): Promise<void> {
    return this.mutex.runExclusive(() =>
      access(this.path).catch(() => {
        if (this.loadNow) return;
        this.size = 0;
        this.savedView = '';
        this.changed = true;
      }),
    );
  }

  compact(): Promise<void> {
    this.loadNow?.();
    return this.mutex.runExclusive(async () => {
      if (this.mustNotWrite) return;
      const frame = mergeFrames(await this.frames(), this.history.limit);
      const { generation } = secrets;
      if (frame) await this.replace(encodeFrame(this.unmasked ? maskFrame(frame) : frame));
      else this.size = 0;
      this.maskedAt = generation;
    });
  }

  /** All that has scrolled off the screen, from the file and from memory. Valid until the next output. */
  rows(): Promise<PackedRow[]> {
    this.loadNow?.();
    return this.mutex.runExclusive(async () => {
      const { history, emulator } = this;
      const frames = this.leadsUpToMemory ? await this.frames() : [];
      if (frames.length === 0 || !this.leadsUpToMemory) return emulator.history();
      const saved = historyRows(frames, history.limit).filter(isSafeRow);
      return emulator.scrollback.rows([...saved, ...splitRows(history.since(this.savedEnd))]);
    });
  }

  remove(): Promise<void> {
    // Only its first line tells whether the file is a newer version's, which must be left alone.
    this.loadNow?.();
    const isOurs = !this.mustNotWrite;
    this.mustNotWrite = true;
    return this.mutex.runExclusive(async () => {
      if (isOurs) await rm(this.path, { force: true });
    });
  }

  private get history() {
    return this.emulator.scrollback.history;
  }

  /** False once history was cleared, or a flood has expired all that the file holds. */
  private get leadsUpToMemory(): boolean {
    return this.size > 0 && this.history.start <= this.savedEnd;
  }

  private takeUp(file: Buffer, warn: (message: string) => void, progress?: Progress): void {
    if (versionOf(file) > HISTORY_VERSION) {
      this.mustNotWrite = true;
      return warn(fromNewerCanopy(this.path));
    }
    if (versionOf(file) !== HISTORY_VERSION) throw new Error('it has no known version');
    const { frames, end } = decodeFrames(file);
    const [first, last] = [frames[0], frames.at(-1)];
    if (!first || !last) throw new Error('it is damaged');
    // A crash in the middle of a write leaves part of a frame at the end.
    if (end < file.length) truncateSync(this.path, end);
    this.size = end;
    this.compactSize = first.history.length;
    if (progress) return this.goOnFrom(progress);
    showView(this.emulator, last);
    this.changed = false;
    this.savedView = digest(last.below, last.fullScreen);
  }

  private async giveUp(error: unknown, warn: (message: string) => void): Promise<void> {
    if (codeOf(error) !== 'ENOENT' && !(await setAside(this.path, messageOf(error), warn))) this.mustNotWrite = true;
  }

  private goOnFrom({ done, next }: Progress): void {
    this.savedEnd = (next?.size === this.size ? next : done)?.savedEnd ?? 0;
    // In a flood, the file may have got further than the screen that was handed over.
    if (this.savedEnd > this.history.end) this.history.restore(this.savedEnd, []);
    this.note({ done: { size: this.size, savedEnd: this.savedEnd } });
  }

  private async write(): Promise<void> {
    const { end, start } = this.history;
    const view = viewOf(this.emulator);
    const viewDigest = digest(view.below, view.fullScreen);
    if (end === this.savedEnd && viewDigest === this.savedView) return;
    const adds = this.leadsUpToMemory;
    const history = this.history.since(adds ? this.savedEnd : start);
    // The rows are taken first, so that the files are read after all that is in this frame was printed.
    await relearnBeforeSave();
    const { generation } = secrets;
    const frame = encodeFrame(maskFrame({ history, ...view }, this.lastSavedRows));
    const next = { size: (adds ? this.size : HEADER.length) + frame.length, savedEnd: end };
    this.note({ done: { size: this.size, savedEnd: this.savedEnd }, next });
    await (adds ? this.append(frame) : this.replace(frame));
    if (!adds) this.maskedAt = generation;
    this.lastSavedRows = rowsToRemember(this.lastSavedRows, history).map((row) => Buffer.from(row));
    this.savedEnd = end;
    this.savedView = viewDigest;
    this.note({ done: next });
  }

  private async append(frame: Buffer): Promise<void> {
    const file = await open(this.path, constants.O_WRONLY | constants.O_APPEND).catch((error) => {
      if (codeOf(error) === 'ENOENT') this.size = 0;
      throw error;
    });
    try {
      await file.writeFile(frame);
      await file.datasync();
      this.size += frame.length;
    } catch (error) {
      await file.truncate(this.size);
      throw error;
    } finally {
      await file.close();
    }
  }

  private async replace(frame: Buffer): Promise<void> {
    await writeAtomically(this.path, Buffer.concat([HEADER, frame]));
    this.size = this.compactSize = HEADER.length + frame.length;
  }

  private async frames() {
    return decodeFrames(await readFile(this.path).catch(() => HEADER)).frames;
  }
}
