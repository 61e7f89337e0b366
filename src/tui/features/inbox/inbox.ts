import type { HostClient } from '../../../client/host-client.ts';
import { clamp, type Size } from '../../../layout/rect.ts';
import type { DialogChoice, OpenDialog } from '../../../protocol/dialog.ts';
import { shownState } from '../../../protocol/pane-info.ts';
import type { PaneSummary } from '../../../protocol/view.ts';
import type { MouseEvent } from '../../../terminal/input.ts';
import type { App } from '../../core/app.ts';
import { elapsed, stateLook } from '../../core/chrome/states.ts';
import { askedAbout, projectSummaries } from '../../core/summaries.ts';
import { type Binding, CANCEL_KEYS, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { type Line, SPACER } from '../../widgets/line.tsx';
import { keyStep } from '../../widgets/list-model.ts';
import { ScrollingText } from '../../widgets/scrolling-text.ts';
import { type Block, GAP } from '../../widgets/stack.ts';
import { type Column, Table } from '../../widgets/table.ts';
import { TextField } from '../../widgets/text-field.ts';
import { sayReceipts } from '../prompts/index.ts';
import { detailOf } from './detail.ts';
import { addressOf, type Need, needsOf, paneNeed, visit } from './needs.ts';

const COLS = 104;
const DETAIL_ROWS = 14;
const ENDING_LINES = 40;
/** A question that appears under the selection by itself takes no answer for this long, since it cannot have been read. */
const GLANCE_MS = 700;
const SCROLL_KEYS = ['Space', 'PageDown', 'PageUp', 'C-d', 'C-u'];

/** Names one stretch of waiting, or one finished turn. */
const episodeOf = ({ key, pane }: Need) => `${key} ${pane?.since} ${pane?.dialog?.blind}`;

/** Lists all that needs the user, in every project, and takes their answers and replies. */
export class Inbox extends Dialog {
  readonly mode = 'INBOX';
  readonly spansMachines = true;
  private readonly nameColumn: Column<Need> = { cell: (need) => this.nameCell(need) };
  private readonly table = new Table<Need>(
    [
      this.nameColumn,
      { cell: ({ pane }) => [pane && { text: elapsed(Date.now() - pane.since).text, tone: 'muted' }], align: 'right' },
      { cell: (need) => this.aboutCell(need) },
    ],
    { id: ({ key }) => key, choose: (need) => this.goTo(need), empty: 'Nothing needs you.' },
  );
  private detail = new ScrollingText();
  /** What the detail shows. `read` is set once its last row has been on screen. */
  private shown: { key: string; text: string; read: boolean; answerableAt: number } | undefined;
  /** The end of each episode's text. It is undefined while the host is being asked. */
  private readonly endings = new Map<string, string[] | undefined>();
  private readonly readings = new Set<string>();
  private reply: { to: PaneSummary; host: HostClient; field: TextField } | undefined;
  private readonly answering = new Set<string>();
  private readonly openedEmpty: boolean;

  constructor(app: App) {
    super(app);
    this.update();
    this.openedEmpty = this.table.items.length === 0;
  }

  get keeps(): boolean {
    return this.reply !== undefined;
  }

  protected render(window: Size): DialogView {
    this.update();
    const { table, reply } = this;
    const need = table.selected;
    this.nameColumn.maxCols = Math.floor(Math.min(window.cols, COLS) / 3);
    const count = needsOf(projectSummaries(this.app)).length;
    const listRows = clamp(table.items.length, 1, Math.max(2, Math.floor(window.rows / 4)));
    const list: Block = { height: () => listRows, draw: table.draw.bind(table) };
    return {
      title: 'Inbox',
      detail: count > 0 ? `${count} for you` : '',
      cols: window.cols < COLS ? 'full' : COLS,
      body: need
        ? [list, GAP, this.heading(need), this.detailBlock(need), reply && GAP, reply?.field.block(3, 'Your reply')]
        : [list],
      keys: reply ? this.replyKeys(reply) : [...(need ? this.keysFor(need) : []), this.back()],
      focus: reply?.field ?? table,
    };
  }

  override mouse(event: MouseEvent): void {
    if (this.detail.scrolls) this.detail.mouse(event);
    else super.mouse(event);
  }

  /** The chosen row stays when it has been dealt with, so that a key pressed twice never answers the next one. */
  private update(): void {
    const { table } = this;
    const projects = projectSummaries(this.app);
    const needs = needsOf(projects);
    const { selected, index } = table;
    if (selected && !needs.some(({ key }) => key === selected.key)) {
      const panes = projects.flatMap((project) => project.members.map((pane) => paneNeed(project, pane)));
      const gone = selected.pane
        ? { ...selected, pane: { ...selected.pane, state: 'exited' as const, dialog: null, question: null } }
        : selected;
      needs.splice(index, 0, panes.find(({ key }) => key === selected.key) ?? gone);
    }
    table.items = needs;
    for (const need of needs) this.fetch(need);
  }

  /** Asks once, in the background, for what the summaries lack, so that moving in the list waits for nothing. */
  private fetch(need: Need): void {
    const { app, endings } = this;
    const { pane } = need;
    const { host } = need.project.machine;
    if (pane?.dialog) return this.readWhole(need, pane.id, pane.dialog);
    const episode = episodeOf(need);
    if (!pane || !['waiting', 'idle'].includes(pane.state) || endings.has(episode) || !host.isConnected) return;
    endings.set(episode, undefined);
    // A request fails if the pane has just closed, which the next view shows, or with the link, and is then made again.
    const failed = () => host.isConnected || endings.delete(episode);
    host.request('pane.ending', { pane: pane.id, lines: ENDING_LINES }).then((lines) => {
      endings.set(episode, lines);
      app.redraw();
    }, failed);
  }

  /** A line break in a subject may be the pane's own wrapping, which would make one command read as two. */
  private readWhole(need: Need, pane: string, { blind, subject }: OpenDialog): void {
    const { host } = need.project.machine;
    // Reading a dialog may give it a new id, so going by the id would read it over and over.
    const reading = JSON.stringify([episodeOf(need), subject]);
    if ((!blind && !subject?.includes('\n')) || this.readings.has(reading) || !host.isConnected) return;
    this.readings.add(reading);
    host.request('dialog.read', { pane }).catch(() => host.isConnected || this.readings.delete(reading));
  }

  private nameCell({ project, pane, news }: Need): Line {
    const { mark, tone } = pane ? stateLook(pane) : ({ mark: '✗', tone: 'bad' } as const);
    const grey = project.machine.isUnreachable && ({ tone: 'muted', bold: false } as const);
    return [
      { text: `${mark} `, tone, bold: true, ...grey },
      { text: pane?.name ?? news?.worktree ?? '', bold: true, among: project.members.map(({ name }) => name), ...grey },
      project.key !== this.app.projectKey && { text: ` ${project.label}`, tone: 'muted' },
    ];
  }

  private aboutCell({ project: { machine }, pane, news }: Need): Line {
    if (machine.isUnreachable) return [{ text: `${machine.name} is unreachable`, tone: 'muted' }];
    if (!pane) return [{ text: news?.text ?? '', tone: 'bad' }];
    const { task } = pane;
    return [askedAbout(pane) ?? { text: [stateLook(pane).word, task].filter(Boolean).join(': ') }];
  }

  private heading({ project, pane, news }: Need): Line {
    const facts = [pane?.program, project.label, pane?.task].filter(Boolean);
    const { top, shown, page, scrolls } = this.detail;
    return [
      { text: pane?.name ?? news?.worktree ?? '', tone: 'accent', bold: true },
      { text: ` · ${facts.join(' · ')}`, tone: 'muted', yields: 'truncate-end' },
      SPACER,
      scrolls && { text: ` ${Math.min(top + page, shown.length)}/${shown.length}`, tone: 'muted' },
    ];
  }

  private detailBlock(need: Need): Block {
    return {
      height: (cols) => Math.max(DETAIL_ROWS, this.textOf(need).height(cols)),
      leastRows: 3,
      draw: (canvas, rect) => {
        const text = this.textOf(need);
        const { scrolls, top, page } = text;
        text.draw(canvas, rect);
        const { shown } = this;
        const nowRead = shown !== undefined && !shown.read && text.atEnd;
        if (nowRead) shown.read = true;
        // The keys and the heading were worked out before this was known.
        if (nowRead || scrolls !== text.scrolls || top !== text.top || page !== text.page) this.app.redraw();
      },
    };
  }

  /** Returns the detail, made anew whenever its text changes. */
  private textOf(need: Need): ScrollingText {
    const lines = detailOf(need, this.endings.get(episodeOf(need)));
    const text = JSON.stringify([episodeOf(need), need.pane?.dialog?.id, lines]);
    const before = this.shown;
    if (before?.text === text) return this.detail;
    const wasChosen = before?.key !== need.key && (before !== undefined || !this.openedEmpty);
    this.shown = { key: need.key, text, read: false, answerableAt: wasChosen ? 0 : performance.now() + GLANCE_MS };
    this.detail = new ScrollingText(lines, { follow: !need.pane?.dialog });
    return this.detail;
  }

  private keysFor(need: Need): DialogView['keys'] {
    const { pane } = need;
    const detail = this.textOf(need);
    const scroll = (key: string) => detail.move(keyStep(key, detail.page));
    const unread = pane?.dialog && !this.shown?.read;
    const { host, isUnreachable } = need.project.machine;
    const scrolling = detail.scrolls && {
      keys: SCROLL_KEYS,
      does: unread ? 'read on, to answer' : 'scroll',
      run: scroll,
    };
    if (isUnreachable) return [scrolling];
    return [
      scrolling,
      ...(pane?.dialog ? this.answerKeys(host, pane, pane.dialog) : []),
      { keys: ['Enter'], does: 'go there', run: () => this.goTo(need) },
      pane?.actsAsAgent &&
        pane.state !== 'exited' && { keys: ['r'], does: 'reply', run: () => this.startReply(host, pane) },
      (!pane || shownState(pane) === 'done') && {
        keys: ['d'],
        does: 'dismiss',
        run: () => host.request('attention.dismiss', addressOf(need)),
      },
    ];
  }

  /** Only "no" is offered until all of the dialog has been on screen. */
  private answerKeys(host: HostClient, pane: PaneSummary, dialog: OpenDialog): DialogView['keys'] {
    const read = this.shown?.read;
    const numbers = dialog.options.map(({ number }) => `${number}`).filter((key) => key.length === 1);
    const label = numbers.length > 1 && !dialog.blind ? `${numbers[0]}-${numbers.at(-1)}` : numbers.join(' ');
    const choose = (choice: DialogChoice) => void this.answer(host, pane, dialog, choice).catch(this.app.fail);
    return [
      read && dialog.yes !== null && { keys: ['y'], does: 'yes, once', run: () => choose('yes') },
      (dialog.options.length > 0 || dialog.blind) && { keys: ['n'], does: 'no', run: () => choose('no') },
      read && numbers.length > 0 && { keys: numbers, label, does: 'choose', run: (key) => choose(Number(key)) },
    ];
  }

  private async answer(host: HostClient, pane: PaneSummary, { id }: OpenDialog, choice: DialogChoice): Promise<void> {
    const { app } = this;
    if (this.answering.has(id)) return;
    if (performance.now() < (this.shown?.answerableAt ?? 0))
      return app.say('This question has only just appeared, so that key was not taken as its answer.', 'warning');
    this.answering.add(id);
    try {
      const { chosen } = await host.request('dialog.answer', { pane: pane.id, id, choice });
      app.say(`Answered ${pane.name}: ${chosen}`, 'good');
    } finally {
      this.answering.delete(id);
    }
  }

  private startReply(host: HostClient, to: PaneSummary): void {
    this.reply = { to, host, field: new TextField('', true) };
  }

  private replyKeys(reply: NonNullable<Inbox['reply']>): Binding[] {
    const { app } = this;
    const send = async () => {
      if (!reply.field.value.trim()) return;
      this.reply = undefined;
      try {
        sayReceipts(app, await reply.host.request('prompt.send', { panes: reply.to.id, text: reply.field.value }));
      } catch (error) {
        this.reply ??= reply;
        if (!this.isOpen) app.open(this);
        app.fail(error);
      }
    };
    return [
      { keys: ['Enter'], does: reply.to.dialog ? 'queue it for after the answer' : 'send', run: () => void send() },
      { keys: CANCEL_KEYS, does: 'cancel', run: () => (this.reply = undefined) },
    ];
  }

  private goTo(need: Need): Promise<void> {
    this.close();
    return visit(this.app, need);
  }
}
