// The set-up command, on the terminal that the pane's own program gets after it.
import { type Environment, paneEnvironment } from '../../../panes/environment.ts';
import { Pty } from '../../../panes/pty.ts';
import { duration } from '../../../protocol/project-setup.ts';
import { endProcesses } from '../../core/panes/close.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { askInPane } from './question.ts';
import { showStep } from './status.ts';

/** Leaves the alternate screen and resets the modes, but keeps what was printed. */
const TIDY_UP = '\x1b[?1047l\x1b[!p';

/** An exit code; what the user chose when it stalled; or `abandoned` if something else ended the pane's processes. */
export type PaneCommandOutcome = number | 'retry' | 'skip' | 'abandoned';

export function runInPane(
  pane: Pane,
  { file, args, env }: { file: string; args: string[]; env: Environment },
  stallSeconds: number,
): Promise<PaneCommandOutcome> {
  const { emulator } = pane;
  return new Promise((resolve) => {
    let stall: AbortController | undefined;
    let over = false;

    const finish = (outcome: PaneCommandOutcome) => {
      over = true;
      clearTimeout(silence);
      pane.off('closed', hangUp);
      if (pane.pty === pty) pane.pty = undefined;
      if (outcome !== 'abandoned') emulator.write(TIDY_UP);
      resolve(outcome);
    };
    const hangUp = () => {
      pty.hangUp();
      finish('abandoned');
    };
    const goOn = () => {
      stall?.abort();
      stall = undefined;
      pane.pty = pty;
      pty.resize(emulator.cols, emulator.rows);
      silence.refresh();
    };
    // It keeps running, as a slow download may yet finish. Keys go to the question meanwhile, and not to it.
    const stalled = async () => {
      stall = new AbortController();
      pane.pty = undefined;
      const cause = `The setup has printed nothing for ${duration(stallSeconds)}. It is still running.`;
      showStep(pane, 'failed', cause);
      const answer = await askInPane(pane, {
        kind: 'stalled',
        brief: 'Setup is silent',
        cause,
        answers: ['retry', 'skip', 'wait'],
        signal: stall.signal,
      });
      if (answer === undefined || over) return;
      goOn();
      if (answer === 'wait') return;
      over = true;
      await endProcesses(pane);
      finish(answer);
    };

    const pty: Pty = new Pty({
      file,
      args,
      cwd: pane.cwd,
      env: paneEnvironment(env, pane),
      cols: emulator.cols,
      rows: emulator.rows,
      onOutput(data) {
        if (over) return;
        if (stall) goOn();
        silence.refresh();
        pane.emit('output', data);
        emulator.write(data);
      },
      onExit(code) {
        if (over) return;
        if (stall) goOn();
        finish(pane.pty === pty ? code : 'abandoned');
      },
    });
    const silence = setTimeout(() => void stalled(), stallSeconds * 1000);
    pane.pty = pty;
    pane.lastPid = pty.pid;
    pane.on('closed', hangUp);
    pane.project.changed();
  });
}
