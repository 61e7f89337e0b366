// The set-up command, on the terminal that the pane's own program gets after it.
import type { Environment } from '../../../panes/environment.ts';
import { duration } from '../../../protocol/project-setup.ts';
import { endProcesses } from '../../core/panes/close.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { askInPane } from './question.ts';
import { showStep } from './status.ts';

/** Leaves the alternate screen and resets the modes, but keeps what was printed. */
const TIDY_UP = '\x1b[?1047l\x1b[!p';

/** An exit code; what the user chose when it stalled; or `abandoned` if something else ended the pane's processes. */
export type PaneCommandOutcome = number | 'retry' | 'skip' | 'abandoned';

export async function runInPane(
  pane: Pane,
  command: { file: string; args: string[]; env: Environment },
  stallSeconds: number,
): Promise<PaneCommandOutcome> {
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
