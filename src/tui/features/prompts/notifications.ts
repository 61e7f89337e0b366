// Notifications as escape sequences, which reach the user's own machine through ssh.
import type { Alert } from '../../../protocol/alerts.ts';
import type { ClientSettings } from '../../../protocol/requests/client.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import type { Tui } from '../../core/tui.ts';

type Desktop = ClientSettings['notifications']['desktop'];

const MAX_LENGTH = 200;

/** One kind only: a terminal that knows two would show both. */
function guessDesktop({ TERM = '', KITTY_WINDOW_ID, VTE_VERSION }: NodeJS.ProcessEnv): Desktop {
  if (TERM.includes('kitty') || KITTY_WINDOW_ID) return 'osc99';
  return /^(foot|rxvt|contour)/.test(TERM) || VTE_VERSION ? 'osc777' : 'osc9';
}

function sequencesFor(desktop: Desktop, alert: Alert): string[] {
  const [title, body] = [`canopy: ${alert.title}`, alert.body].map((text) =>
    visibleText(text).replaceAll(';', ',').slice(0, MAX_LENGTH),
  );
  if (desktop === 'osc9') return [`9;${title}${body && `: ${body}`}`];
  if (desktop === 'osc777') return [`777;notify;${title};${body}`];
  const id = Date.now();
  return desktop === 'osc99' ? [`99;i=${id}:d=0;${title}`, `99;i=${id}:p=body;${body}`] : [];
}

export function showAlerts(tui: Tui): void {
  const { env } = process;
  const throughTmux = (text: string) => (env.TMUX ? `\x1bPtmux;${text.replaceAll('\x1b', '\x1b\x1b')}\x1b\\` : text);
  tui.on('alert', (alert) => {
    const { bell, desktop } = tui.settings.notifications;
    const sequences = sequencesFor(desktop === 'auto' ? guessDesktop(env) : desktop, alert);
    tui.terminal.write(sequences.map((osc) => throughTmux(`\x1b]${osc}\x1b\\`)).join('') + (bell ? '\x07' : ''));
  });
}
