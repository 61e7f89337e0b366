// Delivers a prompt: pastes it, waits for it to show, presses Enter, and waits for the program to take it.
import { setTimeout as delay } from 'node:timers/promises';
import { CAUTIOUS_ENTER_DELAY_MS } from '../../../agents/catalogue.ts';
import { carets } from '../../../detect/screen/input-box.ts';
import { Line, unboxed } from '../../../detect/screen/line.ts';
import { UserError } from '../../../store/errors.ts';
import type { KeyEvent } from '../../../terminal/input.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { until } from '../../core/panes/until.ts';
import { promptByFile } from './attachments.ts';
import { obstacleIn } from './readiness.ts';

const ARRIVAL_MS = 15_000;
const UPTAKE_MS = 8000;
/** A program may echo nothing, and a quick command or a slash command is never seen to work. */
const SILENCE_MS = 1000;
/** The draft must stand this long, as it may be drawn before all of the paste has been read. */
const DRAFT_REST_MS = 80;
/** A terminal in line mode drops what exceeds 1024 bytes on macOS. */
const MAX_LINE_BYTES = 1000;
const FOCUS_OR_MOUSE = /^\x1b\[([IO]|<[\d;]+[Mm]|M.*)$/s;
const MAX_ENTERS = 3;
const MAY_REMAIN = 'The text was not submitted, and may still be in its input';
const NO_TURN = 'no turn started after Enter. The text is still in its input';

/** After text that ends like this, Enter picks a completion or continues the line. */
export const OPEN_ENDED = /(?:^|\s)@\S*$|\\$/;

export const ENTER: KeyEvent = { type: 'key', key: 'Enter', mods: 0 };

/**
 * Spells out line breaks and tabs as a string literal does, which a model reads as they were meant. It spares the agent
 * a tool to read a file with. A text that has backslashes of its own would be ambiguous, so it stays as it is.
 */
const onOneLine = (text: string) => (text.includes('\\') ? text : text.replaceAll('\n', '\\n').replaceAll('\t', '\\t'));

/** Without bracketed paste a line break may be Enter, so a text goes as one line, or else by file. */
export async function typableText(pane: Pane, given: string): Promise<string> {
  const { bracketedPaste } = pane.emulator.modes;
  const text = !bracketedPaste && pane.monitor?.actsAsAgent ? onOneLine(given) : given;
  const typable = bracketedPaste || (!/[\n\t]/.test(text) && Buffer.byteLength(text) <= MAX_LINE_BYTES);
  if (!typable) return promptByFile(pane, given);
  return pane.monitor?.actsAsAgent && OPEN_ENDED.test(text.slice(-MAX_LINE_BYTES)) ? `${text} ` : text;
}

/** Calls `pressEnter` straight after the look that finds the text in place: nothing else runs in between. */
async function onArrival(pane: Pane, disturbance: () => string | undefined, pressEnter: () => void): Promise<void> {
  const { agent, emulator, monitor } = pane;
  const before = emulator.screen();
  const pastedAt = performance.now();
  const enterDelayMs = agent?.enterDelayMs ?? (monitor?.actsAsAgent ? CAUTIOUS_ENTER_DELAY_MS : 0);
  const evidence = () => {
    if (pane.pty?.backlog) return undefined;
    if (!monitor?.actsAsAgent)
      return emulator.screen() !== before || performance.now() - pastedAt > SILENCE_MS ? 'read' : undefined;
    const look = monitor.look();
    return look.input === 'draft' && monitor.verdict.state === 'idle' ? look.draft : undefined;
  };
  for (let last: string | undefined; performance.now() - pastedAt < ARRIVAL_MS; ) {
    await delay(last === undefined ? DRAFT_REST_MS / 4 : Math.max(DRAFT_REST_MS, enterDelayMs));
    // Output that came while the timer ran is read first.
    await new Promise(setImmediate);
    const trouble = disturbance();
    if (trouble) throw new UserError(`${trouble}. ${MAY_REMAIN}`);
    const now = evidence();
    if (now !== undefined && now === last) return pressEnter();
    last = now;
  }
  throw new UserError(`the text was not seen to arrive. ${MAY_REMAIN}`);
}

/** Whether the caret of a draft is on a blank line. A busy Gemini takes even a late Enter for a line break. */
function endsInLineBreak({ emulator }: Pane): boolean {
  const { rows, cursor } = emulator.screen();
  const lines = rows.map(Line.of);
  const caret = [...carets(lines, cursor)].find(({ shown }) => shown);
  return caret !== undefined && !unboxed(lines[caret.y]?.text ?? '');
}

function draftIn({ monitor }: Pane): string | undefined {
  const look = monitor?.actsAsAgent ? monitor.look() : undefined;
  return look?.input === 'draft' ? look.draft : undefined;
}

/** Resolves to false if Enter only added a line break. One that did nothing may yet be read, so it is not repeated. */
async function seeTaken(pane: Pane): Promise<boolean> {
  const entered = draftIn(pane);
  // A program that is still starting up can seem to work, though the text has not left its input.
  const isStillThere = () => (pane.state === 'idle' ? !!draftIn(pane) : !!entered && draftIn(pane) === entered);
  for (let waitedMs = 0; waitedMs < UPTAKE_MS; waitedMs += SILENCE_MS) {
    await until(pane, () => pane.state !== 'idle' && !isStillThere(), { timeoutMs: SILENCE_MS });
    if (!isStillThere()) return true;
    if (endsInLineBreak(pane)) return false;
  }
  if (pane.state !== 'idle') return true;
  throw new UserError(NO_TURN);
}

/** Returns false, having typed nothing, if the pane is not ready after all. Throws if it went wrong later. */
export async function deliver(pane: Pane, text: string, forAgent: boolean): Promise<boolean> {
  if ((await obstacleIn(pane)) || (forAgent && !pane.monitor?.actsAsAgent)) return false;
  const { monitor, agent } = pane;
  const wasAgent = monitor?.actsAsAgent;
  pane.input.send({ type: 'paste', text });
  let typedInto = false;
  const noteKey = (keys: string) => {
    typedInto ||= !FOCUS_OR_MOUSE.test(keys);
  };
  const disturbance = () => {
    const agentLeft = pane.agent?.name !== agent?.name || (wasAgent && !monitor?.actsAsAgent);
    if (pane.monitor !== monitor || agentLeft) return 'its program ended';
    if (monitor?.look().dialog) return 'a dialog opened';
    return typedInto || pane.input.held.isLocked() ? 'keys were typed into it at the same time' : undefined;
  };
  pane.on('input', noteKey);
  try {
    for (let enters = 0; enters < MAX_ENTERS; enters++) {
      await onArrival(pane, disturbance, () => {
        pane.off('input', noteKey).input.sendNow(ENTER);
        pane.on('input', noteKey);
      });
      if (await seeTaken(pane)) return true;
    }
    throw new UserError(NO_TURN);
  } finally {
    pane.off('input', noteKey);
  }
}
