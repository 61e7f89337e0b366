import { agentCatalogue } from '../agents/catalogue.ts';
import { complain } from '../client/complain.ts';
import { replay } from '../host/features/detection/replay.ts';
import { defaultConfig, loadConfig } from '../store/config.ts';
import { UserError } from '../store/errors.ts';
import { paths } from '../store/paths.ts';

/** Runs a recording through the detector, with the rules that the user's config gives that agent. */
export async function replayFile(file: string, name: string): ReturnType<typeof replay> {
  const { config, warnings } = await loadConfig(paths.config, defaultConfig);
  warnings.forEach(complain);
  const agents = agentCatalogue(config.agents);
  const agent = name === 'generic' ? name : agents.get(name);
  if (!agent) throw new UserError(`There is no agent "${name}". Use ${[...agents.keys()].join(', ')} or generic.`);
  return replay({ file, agent, agents: () => agents.values() });
}
