// One command of a set-up, on the terminal of the pane that waits for it.

import { duration } from '../../../text/words.ts';
import { endProcesses } from '../../core/panes/close.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { askInPane, showStep } from './question.ts';

/** Leaves the alternate screen and resets the modes, but keeps what was printed. */
const TIDY_UP = '\x1b[?1047l\x1b[!p';

/** An exit code; what the user chose when it stalled; or `abandoned` if something else ended the pane's processes. */
type PaneCommandOutcome = number | 'retry' | 'skip' | 'abandoned';

export type PaneCommand = Parameters<Pane['runStep']>[0];

/** A pane that has adopted a step waits for that, whatever it is given. */
export const ALREADY_RUNNING: PaneCommand = { file: '', args: [], env: {} };

export async function runInPane(pane: Pane, command: PaneCommand, stallSeconds: number): Promise<PaneCommandOutcome> {
  let stall: AbortController | undefined;
  let chosen: Promise<'retry' | 'skip'> | undefined;

  // The command keeps running, as a slow download may yet finish. Keys go to the question meanwhile, and not to it.
  const askAboutSilence = async () => {
    stall = new AbortController();
    const cause = `The setup has printed nothing for ${duration(stallSeconds)}. It is still running.`;
    showStep(pane, 'failed', cause);
    const answer = await askInPane(pane, {
      kind: 'stalled',
      brief: 'Setup is silent',
      cause,
      answers: ['retry', 'skip', 'wait'],
      signal: stall.signal,
    });
    if (answer === 'wait') silence.refresh();
    else if (answer) chosen = endProcesses(pane).then(() => answer);
  };
  const onOutput = () => {
    stall?.abort();
    if (!chosen) silence.refresh();
  };

  const silence = setTimeout(() => void askAboutSilence(), stallSeconds * 1000);
  pane.on('output', onOutput);
  const exitCode = await pane.runStep(command).finally(() => {
    clearTimeout(silence);
    pane.off('output', onOutput);
    stall?.abort();
  });
  const outcome = (await chosen) ?? exitCode;
  if (outcome === undefined || pane.closed) return 'abandoned';
  pane.emulator.write(TIDY_UP);
  return outcome;
}
