import {
  type Comment,
  type Diff,
  type DiffFile,
  isViewed,
  type Scope,
  type ViewedVersion,
} from '../../../protocol/diff.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import { linesOfText } from './document/line.ts';
import { Section } from './document/section.ts';
import type { Viewport } from './document/viewport.ts';
import { preferences } from './reader.ts';

const MOST_FILES_AT_ONCE = 32;

export interface FixedRange {
  from: string;
  to: string;
  label: string;
  whenEmpty?: string;
  /** Set if it is the diff of one of the branch's commits. */
  commit?: string;
}

export interface Query {
  scope: Scope;
  base?: string | undefined;
  against?: string | undefined;
  range?: FixedRange | undefined;
}

/** Fetches a worktree's diff into a viewport: the list of files first, and each file's lines when they are wanted. */
export class DiffSource {
  diff: Diff | undefined;
  error: string | undefined;
  /** The diff was kept when it could not be read again, as its machine is unreachable. */
  isStale = false;
  totals = { added: 0, removed: 0 };
  private marks = new Map<string, ViewedVersion>();
  /** How many files have been marked, so that an answer from before the latest mark does not undo it. */
  private markings = 0;
  private ignoreWhitespace = false;

  constructor(
    private readonly app: App,
    private readonly worktree: string,
    private readonly viewport: Viewport,
    public query: Query,
  ) {}

  get base(): string {
    return this.query.base ?? this.app.view.worktrees.find(({ name }) => name === this.worktree)?.base ?? 'HEAD';
  }

  /** In a comparison or a past diff, marking a file says nothing about the branch, and is not saved. */
  get savesMarks(): boolean {
    return !this.query.against && !this.query.range;
  }

  /** With nothing on screen yet, what the host knows already can be shown while it scans the files. */
  get canGlance(): boolean {
    const { diff, error, query, savesMarks } = this;
    return !diff && !error && savesMarks && query.scope === 'branch' && !query.base && !preferences.ignoreWhitespace;
  }

  /** Changes nothing on screen until the lines around the cursor are here too. Returns the comments. */
  async fetch(how: 'glance' | 'scan'): Promise<Comment[] | undefined> {
    const { app, worktree, query, viewport } = this;
    const { ignoreWhitespace } = preferences;
    const range = query.range && { from: query.range.from, to: query.range.to };
    try {
      const diff = await (how === 'glance'
        ? app.host.request('review.glance', { worktree })
        : app.host.request('review.diff', { worktree, ...query, range, ignoreWhitespace }));
      if (!diff) return undefined;
      diff.whenEmpty = query.range?.whenEmpty ?? diff.whenEmpty;
      const { markings } = this;
      const marks = this.savesMarks && (await app.host.request('review.marks', { worktree }));
      if (query !== this.query) return undefined;
      if (marks && markings === this.markings) this.marks = new Map(marks.map((mark) => [mark.path, mark]));
      const sections = this.sectionsFor(diff.files, ignoreWhitespace);
      const [comments] = await Promise.all([this.commentsAt(diff), this.load(this.nearCursor(sections))]);
      if (query !== this.query) return undefined;
      const same =
        sections.length === viewport.sections.length && sections.every((one, at) => one === viewport.sections[at]);
      if (!same) viewport.replace(sections);
      const sum = (side: 'added' | 'removed') => diff.files.reduce((total, file) => total + file[side], 0);
      [this.diff, this.error, this.totals] = [diff, undefined, { added: sum('added'), removed: sum('removed') }];
      this.isStale = false;
      return comments;
    } catch (error) {
      this.isStale = this.diff !== undefined && app.machine.isUnreachable;
      if (query === this.query && !this.isStale) [this.diff, this.error] = [undefined, messageOf(error)];
      return undefined;
    }
  }

  commentsAt(diff: Diff): Promise<Comment[]> {
    return this.app.host.request('comment.list', { worktree: this.worktree, tree: diff.to });
  }

  async load(sections: Section[]): Promise<void> {
    const { app, worktree, ignoreWhitespace } = this;
    const wanted = sections.filter((section) => !section.loaded && !section.loading);
    for (let start = 0; start < wanted.length; start += MOST_FILES_AT_ONCE) {
      const batch = wanted.slice(start, start + MOST_FILES_AT_ONCE);
      const files = batch.flatMap(({ file }) => file ?? []);
      const load = app.host
        .request('review.patches', { worktree, files, ignoreWhitespace })
        .then(async (patches) => {
          await Promise.all(
            batch.filter(({ revealed }) => revealed.length > 0).map((one) => this.loadWhole(one).catch(() => {})),
          );
          for (const [index, patch] of patches.entries()) batch[index]?.adopt(patch);
        })
        .catch((error) => {
          for (const section of batch) Object.assign(section, { error: messageOf(error) }).changed();
        })
        .finally(() => app.redraw());
      for (const section of batch) section.loading = load;
    }
    await Promise.all(sections.map((section) => section.loading));
  }

  /** Shows unchanged lines that no hunk holds. */
  async reveal(section: Section, ...ranges: Section['revealed']): Promise<void> {
    await this.loadWhole(section);
    section.revealed.push(...ranges);
    section.changed();
    this.app.redraw();
  }

  async mark(section: Section, viewed: boolean): Promise<void> {
    const { file } = section;
    if (!file) return;
    this.markings++;
    if (viewed) this.marks.set(file.path, file);
    else this.marks.delete(file.path);
    this.adoptMark(section, file);
    if (this.savesMarks) await this.app.host.request('review.mark', { worktree: this.worktree, file, viewed });
  }

  private async loadWhole(section: Section): Promise<void> {
    const blob = section.file?.newBlob;
    if (section.whole || !blob) return;
    const content = await this.app.host.request('review.blob', { worktree: this.worktree, blob });
    if (content.kind !== 'text') throw new UserError(`${content.note}.`);
    section.whole = linesOfText(content.text);
  }

  /** A file that has not changed keeps its section, with its lines, colours and folds. */
  private sectionsFor(files: DiffFile[], ignoreWhitespace: boolean): Section[] {
    const earlier = new Map(this.viewport.sections.map((section) => [section.path, section]));
    const comparable = ignoreWhitespace === this.ignoreWhitespace;
    this.ignoreWhitespace = ignoreWhitespace;
    return files.map((file) => {
      const old = earlier.get(file.path);
      const unchanged = old && comparable && !old.error && JSON.stringify(old.file) === JSON.stringify(file);
      const section = unchanged ? old : new Section(file.path, file);
      if (!unchanged) {
        section.folded = (file.oversized || file.generated) && !file.skipped && (old?.folded ?? true);
        section.revealed = old?.revealed ?? [];
      }
      this.adoptMark(section, file);
      return section;
    });
  }

  private adoptMark(section: Section, file: DiffFile): void {
    const mark = this.marks.get(file.path);
    const viewed = isViewed(file, mark) ? 'yes' : mark ? 'changed since' : 'no';
    if (viewed === section.viewed) return;
    if (viewed === 'yes' || section.viewed === 'yes')
      section.folded = viewed === 'yes' || file.oversized || file.generated;
    section.viewed = viewed;
    section.changed();
  }

  /** Returns the unfolded files among those that the screen will show. */
  private nearCursor(sections: Section[]): Section[] {
    const { viewport, app } = this;
    const path = viewport.section?.path ?? '';
    const shown = new Set(viewport.visible().map(({ section }) => viewport.sections[section]?.path));
    const near = sections.filter((section) => shown.has(section.path));
    let rows = 0;
    for (const section of sections.filter((one) => one.path >= path)) {
      if (rows > app.terminal.size.rows) break;
      if (!shown.has(section.path)) near.push(section);
      rows += 2 + (section.folded || !section.file ? 0 : section.file.added + section.file.removed);
    }
    return near.filter(({ folded }) => !folded);
  }
}
