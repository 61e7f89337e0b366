import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { relearnBeforeFinalMasking } from '../../../panes/env-files.ts';
import type { TimelineEntry, TimelineEvent } from '../../../protocol/timeline.ts';
import { messageOf } from '../../../store/errors.ts';
import { abridged } from '../../../text/words.ts';
import { STATE_NAME } from '../../../worktree/store/owner.ts';
import { stateFor } from '../../core/feature-state.ts';
import { log } from '../../core/log.ts';
import type { Project } from '../../core/projects/project.ts';
import { redact } from './redact.ts';
import { Segments } from './segments.ts';

const MAX_TEXT_LENGTH = 300;
const MAX_REDACTED_LENGTH = 20_000;
const MAX_LISTED_FILES = 200;

interface TimelineQuery {
  /** A pane's or worktree's name. */
  name?: string | undefined;
  /** A file or folder, from the top of a checkout. */
  file?: string | undefined;
  since?: number | undefined;
  /** Only entries with a higher id. */
  after: number;
  /** Only this many, the newest. */
  limit?: number | undefined;
}

const keptName = (segment: number) => `timeline/${segment}/${STATE_NAME}`;
const treesOf = ({ change }: TimelineEvent): string[] => (change ? [change.from, change.to] : []);

/** One project's timeline. Each segment has a ref, so an entry's trees last exactly as long as the entry. */
class Timeline extends EventEmitter<{ added: [] }> {
  /** Resolves when everything recorded so far is on disk. */
  written: Promise<unknown>;
  private readonly segments: Segments;
  private lastId = 0;
  private kept = { segment: 0, trees: new Set<string>() };
  private failing = false;

  constructor(private readonly project: Project) {
    super();
    this.setMaxListeners(0);
    this.segments = new Segments(join(project.stateFolder, 'timeline'));
    this.written = this.open();
  }

  record(event: TimelineEvent): void {
    const at = new Date().toISOString();
    const text = () => abridged(redact(event.text.slice(0, MAX_REDACTED_LENGTH)), MAX_TEXT_LENGTH);
    this.written = Promise.all([this.written, relearnBeforeFinalMasking()])
      .then(() => this.write({ at, ...event, text: text() }))
      .catch((error) => this.fail(error));
  }

  /** Hides the credentials that the host has learnt since the entries were written. */
  maskAgain(): Promise<unknown> {
    this.written = this.written.then(() => this.segments.mask()).catch((error) => this.fail(error));
    return this.written;
  }

  /** Oldest first. `last` is the id to ask after next time. */
  async read(query: TimelineQuery): Promise<{ entries: TimelineEntry[]; last: number }> {
    await this.written;
    const { after, since = 0, limit = Number.POSITIVE_INFINITY } = query;
    const last = this.lastId;
    const isRecent = ({ id, at }: TimelineEntry) => id > after && Date.parse(at) >= since;
    const entries: TimelineEntry[] = [];
    for (const number of this.segments.numbers.toReversed()) {
      const segment = await this.segments.read(number);
      for (const entry of segment.toReversed()) {
        if (entries.length >= limit) break;
        if (entry.id <= last && isRecent(entry)) entries.push(...(await this.select(entry, query)));
      }
      if (entries.length >= limit || !segment.every(isRecent)) break;
    }
    return { entries: entries.reverse(), last };
  }

  async untilAfter(id: number, signal: AbortSignal): Promise<void> {
    await this.written;
    if (this.lastId <= id) await once(this, 'added', { signal }).catch(() => {});
  }

  private async open(): Promise<void> {
    const { segments } = this;
    await segments.open();
    for (const number of segments.numbers.toReversed()) {
      const entries = await segments.read(number);
      if (number === segments.current) this.kept = { segment: number, trees: new Set(entries.flatMap(treesOf)) };
      this.lastId = entries.at(-1)?.id ?? 0;
      if (this.lastId > 0) return;
    }
  }

  private async select(entry: TimelineEntry, { name, file }: TimelineQuery): Promise<TimelineEntry[]> {
    if (name !== undefined && ![entry.pane, entry.worktree, ...(entry.sharedWith ?? [])].includes(name)) return [];
    if (file === undefined) return [entry];
    const isWanted = (path: string) => file === '' || path === file || path.startsWith(`${file}/`);
    if (entry.files?.some(isWanted)) return [entry];
    if (!entry.moreFiles || !entry.change) return [];
    const found = (await this.filesOf(entry.change)).filter(isWanted).slice(0, MAX_LISTED_FILES);
    const files = [...found, ...(entry.files ?? [])];
    return found.length > 0 ? [{ ...entry, files, moreFiles: entry.moreFiles - found.length }] : [];
  }

  private async write(event: Omit<TimelineEntry, 'id'>): Promise<void> {
    const { project, segments } = this;
    const { root } = project;
    for (const number of await segments.makeRoom())
      if (project.isRepository) await project.git('dropObjects', { root, name: keptName(number) }).catch(log);
    const { change, ...rest } = event;
    const entry: TimelineEntry = { id: this.lastId + 1, ...rest };
    const files = change && change.from !== change.to ? await this.filesOf(change) : [];
    if (change && files.length > 0) {
      const lines = await project.git('linesChanged', { root, ...change }).catch(log);
      Object.assign(entry, { change, files: files.slice(0, MAX_LISTED_FILES), ...lines });
      if (files.length > MAX_LISTED_FILES) entry.moreFiles = files.length - MAX_LISTED_FILES;
      await this.keep(treesOf(entry)).catch(log);
    }
    await segments.append(entry);
    this.lastId = entry.id;
    this.failing = false;
    this.emit('added');
  }

  private async filesOf(change: { from: string; to: string }): Promise<string[]> {
    const { project } = this;
    return (await project.git('touchedPaths', { root: project.root, ...change }).catch(log)) ?? [];
  }

  private keep(trees: string[]): Promise<void> {
    const { project } = this;
    const segment = this.segments.current;
    if (this.kept.segment !== segment) this.kept = { segment, trees: new Set() };
    for (const tree of trees) this.kept.trees.add(tree);
    return project.git('keepObjects', { root: project.root, name: keptName(segment), objects: [...this.kept.trees] });
  }

  private fail(error: unknown): void {
    if (!this.failing) this.project.host.warn(`Could not write the timeline (${messageOf(error)}). Check the disk.`);
    this.failing = true;
  }
}

export const timelineOf = stateFor((project: Project) => new Timeline(project));
