import { userInfo } from 'node:os';
import type { Environment } from '../../panes/environment.ts';
import { findProgram } from '../../panes/find-program.ts';
import { withSshAgentLink } from '../../panes/ssh-agent.ts';
import { nearest } from '../../store/nearest.ts';
import { expandHome, paths } from '../../store/paths.ts';
import { Refusal } from '../../store/refusal.ts';
import type { Host } from '../host.ts';
import type { Launch } from './pane.ts';
import type { Program } from './program.ts';

export function agentNamed(host: Host, name: string) {
  const agent = host.agents.get(name);
  if (agent) return agent;
  const meant = nearest(name, host.agents.keys());
  throw new Refusal(
    `There is no agent "${name}".${meant ? ` Did you mean "${meant}"?` : ''} Known agents: ${[...host.agents.keys()].join(', ')}. ` +
      `Add your own in ${paths.config}, or run any program with "canopy new NAME -- COMMAND".`,
  );
}

function commandLine(host: Host, { agent, command }: Program, env: Environment): string[] {
  const [program = '', ...args] = agent === null ? [] : agentNamed(host, agent).command;
  if (command.length > 0) return command;
  if (program) return [expandHome(program), ...args];
  return [expandHome(host.config.shell ?? (env.SHELL || userInfo().shell || '/bin/sh')), '-l'];
}

/** Works out how to start a program in `cwd`, or says why it cannot be. */
export async function prepareLaunch(host: Host, program: Program, env: Environment, cwd: string): Promise<Launch> {
  const [name = '', ...args] = commandLine(host, program, env);
  const file = await findProgram(name, env, cwd);
  if (file) return { file, args, env: await withSshAgentLink(env) };
  const cause = name.includes('/')
    ? `"${name}" is not an executable file (looked from ${cwd})`
    : `"${name}" is not on your PATH`;
  const setting = program.agent === null ? 'shell' : `agents.${program.agent}.command`;
  throw new Refusal(
    `${cause}. Install it, or ${program.command.length > 0 ? 'give its full path' : `set ${setting} in ${paths.config}`}.`,
  );
}
