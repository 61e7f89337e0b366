import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { medianOf } from '../measure/statistics.js';
import { newSession } from '../session.js';

const PROMPT = 'first-prompt>';

export const start = {
  name: 'start',
  title: 'A cold start: one command, with no server running and nothing saved',
  figures: { start: ["command to the first shell's prompt, median of 3", 'ms'] },
  targets: [{ figure: 'start', atMost: 2, peer: 'zellij' }],
  async measure({ multiplexer, directory }) {
    // A real shell would read the machine's profile for some multiplexers and not for others.
    const shell = join(directory, 'shell');
    writeFileSync(shell, `#!/bin/sh\nprintf '${PROMPT}'\nexec cat\n`, { mode: 0o755 });
    const start = await medianOf(3, async () => {
      const session = newSession(multiplexer, directory);
      session.env.SHELL = shell;
      const terminal = session.attach(multiplexer.startArguments(session));
      const shownAt = await terminal.shows(PROMPT);
      session.close();
      return shownAt - terminal.openedAt;
    });
    return { start };
  },
};
