import type { Host } from '../../core/host.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import { answerSetup, untilRunning } from './outcome.ts';
import { stopProjectCommands } from './project-command.ts';
import { questionOf } from './question.ts';
import { startApprovedServices } from './services.ts';
import { approve, decisionsOf, revoke, trustItems } from './trust.ts';

export { afterSetup, isSettingUp, resumeSetup } from './begin.ts';
export { untilRunning } from './outcome.ts';
export { configForNewWorktree, type SetupOrder } from './plan.ts';
export { lastLines, runProjectCommand, runTeardown } from './project-command.ts';
export { prepareService, startServices } from './services.ts';
export { isTrusted, notAccepted, notTrusted } from './trust.ts';

/** From then on the set-up runs code that an agent may have edited, and so loses the user's credentials. */
function noteWorkBeforeSetup(host: Host): void {
  host.on('paneState', ({ agent, monitor, worktree }) => {
    if (!agent || !monitor || worktree?.pendingSetup !== 'fresh') return;
    worktree.pendingSetup = 'touched';
    worktree.project.changed();
  });
}

export function register(host: Host): void {
  host.handle('trust.list', async (_, context) => {
    const { items, warnings } = await trustItems(await context.project());
    for (const text of warnings) context.client.send('notice', { text, tone: 'warning' });
    return items;
  });
  host.handle('trust.approve', async ({ shown }, context) => {
    const project = await context.project();
    await approve(project, shown);
    for (const question of project.panes.map(questionOf)) if (question?.kind === 'untrusted') question.answer('retry');
    await startApprovedServices(project, context.client);
  });
  host.handle('trust.revoke', async (_, context) => revoke(await context.project()));
  host.handle('setup.answer', async ({ pane: target, answer }, context) => {
    const pane = await context.pane(target);
    answerSetup(pane, answer);
    await untilRunning([pane], context.client);
    return paneInfo(pane);
  });

  host.hook('projectOpening', decisionsOf);
  host.hook('projectReplaced', revoke);
  host.hook('stopping', () => stopProjectCommands(host));
  noteWorkBeforeSetup(host);
}
