import { CTRL, type KeyEvent, type PasteEvent } from '../../protocol/input.ts';
import type { View } from '../../protocol/view.ts';
import type { Pane } from '../panes/pane.ts';
import type { Viewer } from './viewer.ts';

type Typed = KeyEvent | PasteEvent;

const isChord = (event: Typed, letters: string) =>
  event.type === 'key' && event.mods === CTRL && letters.includes(event.key);
const isEnter = (event: Typed) => (event.type === 'key' && event.key === 'Enter') || isChord(event, 'mj');

/** One client's typing, going to several panes. It is raw, except that it never answers a question the user has not seen. */
export class Broadcast {
  /** Agents that have missed a part of the current line, and so get none of the rest. */
  private readonly heldOut = new Set<Pane>();

  constructor(
    private readonly viewer: Viewer,
    readonly to: 'targets' | 'every',
  ) {}

  type(event: Typed, focused: Pane): void {
    // Every decision comes before any key is sent, as the first pane's dialog may close at once.
    const asked = focused.monitor?.look().dialog;
    const heldBefore = this.heldOut.size;
    const takers = this.targets().filter((pane) => {
      if (pane !== focused && !this.mayTake(pane, event, focused)) this.heldOut.add(pane);
      return pane === focused || !this.heldOut.has(pane);
    });
    for (const pane of takers) pane.send(event);

    const { client, project } = this.viewer;
    const missed = [...this.heldOut].map((pane) => pane.name);
    if (missed.length > 0 && isEnter(event)) {
      client.send('notice', { text: `Held out of that line: ${missed.join(', ')}.`, tone: 'warning' });
    }
    // A key that answers a dialog, or that abandons the line, ends it as Enter does.
    const answersDialog = asked && event.type === 'key' && event.key === 'Escape';
    if ((isEnter(event) && event.type === 'key' && event.mods === 0) || isChord(event, 'cum') || answersDialog)
      this.heldOut.clear();
    if (this.heldOut.size !== heldBefore) project.host.changed();
  }

  view(): View['broadcast'] {
    const { focused } = this.viewer;
    const targets = this.targets();
    const held = (pane: Pane) => pane !== focused && (this.heldOut.has(pane) || this.asksSomethingElse(pane, focused));
    return { targets: targets.map((pane) => pane.id), heldOut: targets.filter(held).map((pane) => pane.id) };
  }

  private targets(): Pane[] {
    const { project, focused } = this.viewer;
    const running = project.panes.filter((pane) => pane.pty);
    if (this.to === 'every') return running;
    if (project.panes.some((pane) => pane.marked)) return running.filter((pane) => pane.marked);
    if (focused?.agent) return running.filter((pane) => pane.agent);
    return this.viewer.tabPanes().filter((pane) => pane.pty && !pane.agent);
  }

  private asksSomethingElse(pane: Pane, focused: Pane | undefined): boolean {
    const dialog = pane.agent && pane.monitor?.look().dialog;
    return Boolean(dialog) && (dialog?.cutOff === true || dialog?.text !== focused?.monitor?.look().dialog?.text);
  }

  private mayTake(pane: Pane, event: Typed, focused: Pane): boolean {
    const look = pane.agent && pane.monitor?.look();
    if (!look) return true;
    if (look.dialog) return !this.asksSomethingElse(pane, focused);
    const submits = isEnter(event) || (event.type === 'paste' && /[\r\n]/.test(event.text));
    return !submits || look.input !== 'absent';
  }
}
