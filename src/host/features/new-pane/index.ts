import { findProgram } from '../../../panes/find-program.ts';
import { NO_ACCOUNT } from '../../../protocol/pane-info.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { paneRequests } from '../../../protocol/requests/panes.ts';
import { expandHome } from '../../../store/paths.ts';
import type { Host } from '../../core/host.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import { findCommand } from '../../core/panes/launch.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { programSchema } from '../../core/panes/program.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { replaceFirstShell } from './first-shell.ts';
import { newPanes } from './new-panes.ts';
import { adoptWorktree, findExisting, forgetWorktree, openable } from './open-existing.ts';
import { parkedAgent, rememberParked, takingParked } from './parked.ts';

/** Resumes the agent that was last closed in a parked worktree, or else starts what the worktree was made for. */
async function reopen(worktree: Worktree, context: Context, extras: object = {}): Promise<Pane[]> {
  const parked = parkedAgent(worktree);
  const { name, program } = parked ?? worktree;
  const { agent, command, args, sandbox, account = NO_ACCOUNT } = program;
  const agents = agent === null ? [] : [agent];
  const wanted = { ...extras, name, agents, command, args, sandbox, account, in: worktree.name, worktree: false };
  const open = () => newPanes(paneRequests['pane.new'].params.parse(wanted), context, { resumes: parked });
  return parked ? takingParked(worktree, open) : open();
}

export { newPanes };

interface Opening {
  /** For the worktree, if one has to be made. */
  name?: string | undefined;
  base?: string | undefined;
  opened?: (pane: Pane) => Promise<void>;
}

/** Starts a pane on a branch or in a worktree that exists. */
export async function openExisting(
  { what, agent, ...rest }: CheckedParams<'worktree.open'>,
  context: Context,
  { name, base, opened }: Opening = {},
): Promise<Pane[]> {
  const { client, host } = context;
  const project = await context.project();
  await context.reloadConfig();
  const { path, branch } = await findExisting(project, what, client.cwd);
  const known = project.worktrees.find((worktree) => worktree.path === path);
  const lastAgent = known && parkedAgent(known)?.conversation?.agent;
  if (lastAgent && rest.command.length === 0 && (agent ?? lastAgent) === lastAgent) return reopen(known, context, rest);
  let where: object = { name: name ?? branch?.split('/').at(-1), branch, base };
  if (path !== null) {
    const program = programSchema.parse({ agent: agent ?? null, command: rest.command });
    await findCommand(host, program, client.env, path);
    const adopted = await adoptWorktree(project, { path, branch, program });
    where = { name: adopted.name, in: adopted.name };
  }
  const request = paneRequests['pane.new'].params.parse({ ...rest, ...where, agents: agent ? [agent] : [] });
  return newPanes(request, context, { opened });
}

export function register(host: Host): void {
  rememberParked(host);
  replaceFirstShell(host);
  host.handle('pane.new', async (request, context) => (await newPanes(request, context)).map(paneInfo));
  host.handle('pane.choices', async ({ directory }, context) => {
    const project = await (directory ? context.projectAt(directory) : context.project());
    await context.reloadConfig();
    const agents = [];
    for (const { name, title, command } of host.agents.values()) {
      if (await findProgram(expandHome(command[0] ?? ''), context.client.env, project.root))
        agents.push({ name, title });
    }
    const { sandbox } = host.config;
    const { isRepository } = project;
    if (!isRepository) return { agents, isRepository, branches: [], base: null, sandbox };
    const { current, branches } = await host.worker.run('listBranches', {
      root: project.root,
      env: context.client.env,
    });
    return { agents, isRepository, branches, base: current, sandbox };
  });
  host.handle('pane.reopen', async ({ worktree }, context) =>
    (await reopen(await context.worktree(worktree), context)).map(paneInfo),
  );
  host.handle('worktree.openable', async (_, context) => openable(await context.project()));
  host.handle('worktree.open', async (order, context) => (await openExisting(order, context)).map(paneInfo));
  host.handle('worktree.forget', async ({ worktree: target }, context) => {
    const worktree = await context.worktree(target);
    forgetWorktree(worktree);
    return { name: worktree.name, path: worktree.path };
  });
}
