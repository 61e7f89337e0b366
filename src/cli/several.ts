// Runs a command that takes one pane or worktree once for each in a list.
import type { CommandLine } from '../commands/parse.ts';
import { isUserError, messageOf } from '../store/errors.ts';
import type { Context } from './handler.ts';
import { fail, print, type Report } from './output.ts';

interface Order extends Pick<CommandLine, 'target' | 'options'> {
  command: Pick<CommandLine['command'], 'target' | 'several'>;
}

export const namesSeveral = ({ command, target }: Order): boolean =>
  command.several !== undefined && (target === 'all' || `${target}`.includes(','));

/** One that fails does not stop the others. With `--json` the result is an array, of those that did not fail. */
export async function runForEach(
  { command, target: list, options }: Order,
  { request, here }: Pick<Context, 'request' | 'here'>,
  run: (target: string) => Promise<Report | undefined>,
): Promise<Report> {
  // An agent that has exited can be closed, restarted or waited for as that, and nothing else.
  const withExited = command.several === 'agents' || (options.state as string[] | undefined)?.includes('exited');
  const of = command.target === 'worktree' ? 'worktrees' : withExited ? 'agents' : 'living';
  const shipping = command.several === 'shipping';
  const targets = await request('command.targets', { list: `${list}`, of, shipping, here });
  const attempt = async (target: string) => {
    const report = await run(target).catch((error) => {
      if (!isUserError(error)) throw error;
      const message = messageOf(error);
      return fail(of !== 'worktrees' || message.includes(target) ? message : `${target}: ${message}`);
    });
    if (report && !options.json) print(report, false);
    return report;
  };
  const reports = [];
  if (command.several === 'together') reports.push(...(await Promise.all(targets.map(attempt))));
  else for (const target of targets) reports.push(await attempt(target));
  return { json: reports.flatMap((report) => (report ? [report.json] : [])) };
}
