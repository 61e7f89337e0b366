import type { App } from '../../core/app.ts';
import { pick } from '../../widgets/picker.ts';
import { openCheck, sendFailure } from './check-panel.ts';
import { openTrustDialog } from './trust-dialog.ts';

export { openTrustDialog };

/** Asks which branch or worktree, and then what to start there. */
async function openExisting(app: App): Promise<void> {
  const { host } = app;
  const [found, { agents }] = await Promise.all([
    host.request('worktree.openable', {}),
    host.request('pane.choices', {}),
  ]);
  if (found.length === 0) return app.say('This repository has no other branch or worktree to open.');
  const chooseProgram = (label: string, what: string) => {
    const open = (agent?: string) => host.request('worktree.open', { what, agent });
    const items = agents.map(({ name }) => ({ label: name, choose: () => open(name) }));
    pick(app, { title: `Start in ${label}`, items: [...items, { label: 'shell', choose: () => open() }] });
  };
  const items = found.map(({ branch, path, remote }) => {
    const label = remote ?? branch ?? '(detached)';
    const aside = path ? 'worktree' : 'branch';
    return { label, detail: path ?? '', aside, choose: () => chooseProgram(label, path ?? label) };
  });
  pick(app, { title: 'Open a branch or worktree', items });
}

export function register(app: App): void {
  app.handle('open-existing', () => openExisting(app));
  app.handle('trust', () => openTrustDialog(app));
  // A worktree may hold several agents, so a failure goes to the chosen pane if there is one.
  app.handle('check', ({ pane, worktree }) => openCheck(app, worktree.name, pane?.id ?? worktree.name));
  app.handle('send-check', ({ pane, worktree }) => sendFailure(app, pane?.id ?? worktree.name));
}
