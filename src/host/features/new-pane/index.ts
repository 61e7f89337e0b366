import { findProgram } from '../../../panes/find-program.ts';
import { paneRequests } from '../../../protocol/requests/panes.ts';
import { expandHome } from '../../../store/paths.ts';
import type { Host } from '../../core/host.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import { findCommand } from '../../core/panes/launch.ts';
import { programSchema } from '../../core/panes/program.ts';
import { replaceFirstShell } from './first-shell.ts';
import { newPanes } from './new-panes.ts';
import { adoptWorktree, findExisting, forgetWorktree, openable } from './open-existing.ts';

export function register(host: Host): void {
  replaceFirstShell(host);
  host.handle('pane.new', async (request, context) => (await newPanes(request, context)).map(paneInfo));
  host.handle('pane.choices', async (_, context) => {
    const project = await context.project();
    await context.reloadConfig();
    const agents = [];
    for (const { name, title, command } of host.agents.values()) {
      if (await findProgram(expandHome(command[0] ?? ''), context.client.env, project.root))
        agents.push({ name, title });
    }
    const { sandbox } = host.config;
    if (!project.isRepository) return { agents, branches: [], base: null, sandbox };
    const { current, branches } = await host.worker.run('listBranches', {
      root: project.root,
      env: context.client.env,
    });
    return { agents, branches, base: current, sandbox };
  });
  host.handle('pane.reopen', async ({ worktree: target }, context) => {
    const { name, program } = await context.worktree(target);
    const agents = program.agent === null ? [] : [program.agent];
    const request = {
      name,
      agents,
      command: program.command,
      args: program.args ?? [],
      in: name,
      worktree: false,
      env: {},
      sandbox: program.sandbox,
      placement: 'auto' as const,
    };
    return (await newPanes(request, context)).map(paneInfo);
  });
  host.handle('worktree.openable', async (_, context) => openable(await context.project()));
  host.handle('worktree.open', async ({ what, agent, ...rest }, context) => {
    const { client } = context;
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
  });
  host.handle('worktree.forget', async ({ worktree: target }, context) => {
    const worktree = await context.worktree(target);
    forgetWorktree(worktree);
    return { name: worktree.name, path: worktree.path };
  });
}
