// Takes the start of a line back out of the input box of an agent that missed the rest.
import { setTimeout as delay } from 'node:timers/promises';
import { stateFor } from '../../core/feature-state.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { nextEvidence, until } from '../../core/panes/until.ts';
import { dialogOf, isIdleAtPrompt } from './guard.ts';
import { type TypedLine, withoutSpaces } from './typed-line.ts';

const LOOK_AGAIN_MS = 500;
const ECHO_MS = { least: 200, most: 2000 };
/** A box may show only the end of its text, so one round of deleting may not empty it. */
const MAX_ROUNDS = 3;
/** The most keys that are pressed to delete a draft. An agent that shows a long paste as one token needs only one. */
const MAX_DELETIONS = 2000;
/** Focus, the mouse, Esc and Ctrl+C add nothing to a draft. */
const ADDS_NOTHING = /^(\x1b\[([IO]|<.*|M.*|27(;1)?u|99;5u|27;5;99~)|\x1b|\x03)$/s;

const erasureOf = stateFor((_: Pane) => ({ pending: false }));

export const hasHalfDraft = (pane: Pane): boolean => erasureOf(pane).pending;

function press(pane: Pane, key: string, times: number): void {
  for (let left = Math.min(times, MAX_DELETIONS); left > 0; left--) pane.input.sendNow({ type: 'key', key, mods: 0 });
}

/**
 * Waits until the agent is idle at its prompt, since no key is safe before. `afterOwnText` says that the box held a draft
 * before this line, which must stay. So must a draft that the user has since typed into.
 */
export async function eraseHalfDraft(pane: Pane, line: TypedLine, afterOwnText: boolean): Promise<void> {
  const { monitor, agent } = pane;
  if (!monitor) return;
  let edited = false;
  const noteKey = (keys: string) => {
    edited ||= !ADDS_NOTHING.test(keys) && !dialogOf(pane);
  };
  const wanted = () => !edited && pane.monitor === monitor && pane.agent?.name === agent?.name;
  const length = [...line.text].length;
  pane.on('input', noteKey);
  erasureOf(pane).pending = true;
  try {
    await delay(ECHO_MS.least);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      while (wanted() && (pane.input.held.isLocked() || !isIdleAtPrompt(pane))) await nextEvidence(pane, LOOK_AGAIN_MS);
      const { draft } = monitor.look();
      if (!wanted() || !draft) return;
      if (afterOwnText) {
        if (line.certain && withoutSpaces(draft).endsWith(withoutSpaces(line.text))) press(pane, 'Backspace', length);
        return;
      }
      pane.off('input', noteKey);
      if (!line.certain) press(pane, 'Delete', Math.max(length, draft.length));
      press(pane, 'Backspace', Math.max(length, draft.length));
      pane.on('input', noteKey);
      await until(pane, () => !monitor.look().draft, { timeoutMs: ECHO_MS.most });
    }
  } finally {
    pane.off('input', noteKey);
    erasureOf(pane).pending = false;
  }
}
