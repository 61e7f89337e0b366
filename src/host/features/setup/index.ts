import { paneRequests } from '../../../protocol/requests/panes.ts';
import type { setupRequests } from '../../../protocol/requests/setup.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import { findCommand } from '../../core/panes/launch.ts';
import { programSchema } from '../../core/panes/program.ts';
import { findPane } from '../../core/projects/lookup.ts';
import { adoptWorktree, findExisting, forgetWorktree, openable } from '../../core/projects/open-existing.ts';
import type { Handlers } from '../../core/socket/context.ts';
import { currentCheck, ownOutput, runCheck, sendFailure, stopCheck } from '../checks/run.ts';
import { newPanes } from '../new-pane/index.ts';
import { answerSetup, untilRunning } from '../setup/outcome.ts';
import { questionOf } from '../setup/question.ts';
import { approve, revoke, trustItems } from '../setup/trust.ts';
import { nameInTimeline, pathInCheckout } from '../timeline/query.ts';
import { timelineOf } from '../timeline/timeline.ts';

export const setupHandlers: Handlers<typeof setupRequests> = {
  async 'trust.list'(_, context) {
    const { items, warnings } = await trustItems(await context.project());
    for (const text of warnings) context.client.send('notice', { text, tone: 'warning' });
    return items;
  },
  async 'trust.approve'({ shown }, context) {
    const project = await context.project();
    await approve(project, shown);
    for (const question of project.panes.map(questionOf)) if (question?.kind === 'untrusted') question.answer('retry');
  },
  'trust.revoke': async (_, context) => revoke(await context.project()),
  async 'setup.answer'({ pane: target, answer }, context) {
    const pane = await context.pane(target);
    answerSetup(pane, answer);
    await untilRunning([pane], context.client);
    return paneInfo(pane);
  },

  'worktree.openable': async (_, context) => openable(await context.project()),
  async 'worktree.open'({ what, agent, ...rest }, context) {
    const { host, client } = context;
    const project = await context.project();
    await context.reloadConfig();
    const { path, branch } = await findExisting(project, what, client.cwd);
    let where: object = { name: branch?.split('/').at(-1), branch };
    if (path !== null) {
      const program = programSchema.parse({ agent: agent ?? null, command: rest.command });
      await findCommand(host, program, client.env, path);
      const { name } = await adoptWorktree(project, { path, branch, program });
      where = { name, in: name };
    }
    const request = paneRequests['pane.new'].params.parse({ ...rest, ...where, agents: agent ? [agent] : [] });
    return (await newPanes(request, context)).map(paneInfo);
  },
  async 'worktree.forget'({ worktree: target }, context) {
    const worktree = await context.worktree(target);
    forgetWorktree(worktree);
    return { name: worktree.name, path: worktree.path };
  },

  'check.run': async ({ target }, context) => runCheck(await context.worktree(target), context.client),
  'check.output': async ({ target }, context) => ownOutput(await context.worktree(target), context.client),
  'check.get': async ({ target }, context) => currentCheck(await context.worktree(target)),
  'check.stop': async ({ target }, context) => stopCheck(await context.worktree(target)),
  async 'check.send'({ target }, context) {
    const worktree = await context.worktree(target);
    return { pane: (await sendFailure(worktree, findPane(worktree.project, target))).name };
  },

  async 'timeline.read'({ target, file: path, wait, ...query }, context) {
    const { client } = context;
    const project = await context.project();
    const timeline = timelineOf(project);
    const name = target && (await nameInTimeline(project, target));
    const file = path && (await pathInCheckout(project, client.cwd, path));
    if (wait) await timeline.untilAfter(query.after, client.gone);
    return { ...(await timeline.read({ ...query, name, file })), file };
  },
};
