import type { App } from '../../core/app.ts';
import { pick } from '../../widgets/picker.ts';

/** Asks which branch or worktree, and then what to start there. */
export async function openExisting(app: App): Promise<void> {
  const { host } = app;
  const [found, { agents }] = await Promise.all([
    host.request('worktree.openable', {}),
    host.request('pane.choices', {}),
  ]);
  if (found.length === 0) return app.say('This repository has no other branch or worktree to open.');
  const chooseProgram = (label: string, what: string) =>
    pick(app, {
      title: `Start in ${label}`,
      items: [
        ...agents.map(({ name }) => ({
          label: name,
          choose: () => host.request('worktree.open', { what, agent: name }),
        })),
        { label: 'shell', choose: () => host.request('worktree.open', { what }) },
      ],
    });
  pick(app, {
    title: 'Open a branch or worktree',
    items: found.map(({ branch, path, remote }) => {
      const label = remote ?? branch ?? '(detached)';
      const aside = path ? 'worktree' : 'branch';
      return { label, detail: path ?? '', aside, choose: () => chooseProgram(label, path ?? label) };
    }),
  });
}
