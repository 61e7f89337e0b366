import { CTRL, type KeyEvent, type PasteEvent } from '../../protocol/input.ts';
import type { View } from '../../protocol/view.ts';
import type { Pane } from '../panes/pane.ts';
import { asksSomethingElse, type Keystroke, mayTake, noteAnswer } from '../prompts/guard.ts';
import type { Viewer } from './viewer.ts';

type Typed = KeyEvent | PasteEvent;

const MOVES = ['Up', 'Down', 'Left', 'Right', 'Tab'];

const isChord = (event: Typed, letters: string[]) =>
  event.type === 'key' && event.mods === CTRL && letters.includes(event.key);
const isKey = (event: Typed, key: string) => event.type === 'key' && event.key === key && event.mods === 0;

function keystrokeOf(event: Typed): Keystroke {
  if (event.type === 'paste') return /[\r\n]/.test(event.text) ? 'lines' : 'text';
  if (event.key === 'Enter' || isChord(event, ['m', 'j'])) return 'enter';
  if (isKey(event, 'Escape') || isChord(event, ['c'])) return 'interrupt';
  return MOVES.includes(event.key) && event.mods === 0 ? 'move' : 'text';
}

/** One client's typing, going to several panes. It is raw, except that it never answers a question the user has not seen. */
export class Broadcast {
  /** Agents that have missed a part of the current line, and so get none of the rest. */
  private readonly heldOut = new Set<Pane>();
  /** Agents at whose input prompt the current line began. */
  private readonly typingInto = new Set<Pane>();

  constructor(
    private readonly viewer: Viewer,
    readonly to: 'targets' | 'every',
  ) {}

  type(event: Typed, focused: Pane): void {
    const stroke = keystrokeOf(event);
    const { client, project } = this.viewer;
    const heldBefore = this.heldOut.size;
    // Every decision comes before any key is sent, as the first pane's dialog may close at once.
    const asked = focused.monitor?.look().dialog;
    const takers = this.targets().filter((pane) => {
      if (pane === focused) return true;
      const may = mayTake(pane, stroke, { focused, midLine: this.typingInto.has(pane) });
      if (!may) this.heldOut.add(pane);
      return may && (stroke === 'interrupt' || !this.heldOut.has(pane));
    });
    for (const pane of takers) {
      const look = pane.agent && pane.monitor?.look();
      if (look?.dialog) noteAnswer(pane, stroke);
      else if (look && look.input !== 'absent' && stroke !== 'interrupt') this.typingInto.add(pane);
      pane.send(event);
    }

    const entered = isKey(event, 'Enter') || isChord(event, ['m']);
    const missed = [...this.heldOut].filter((pane) => pane !== focused).map((pane) => pane.name);
    if (entered && missed.length > 0)
      client.send('notice', { text: `Held out of that line: ${missed.join(', ')}.`, tone: 'warning' });
    // A key that dismisses a dialog, or that abandons the line, ends it as Enter does.
    if (entered || isChord(event, ['c', 'u']) || (asked && stroke === 'interrupt')) {
      this.heldOut.clear();
      this.typingInto.clear();
    }
    if (this.heldOut.size !== heldBefore) project.host.changed();
  }

  view(): View['broadcast'] {
    const { focused } = this.viewer;
    const targets = this.targets();
    const held = (pane: Pane) => pane !== focused && (this.heldOut.has(pane) || asksSomethingElse(pane, focused));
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
}
