import { complain } from '../../client/complain.ts';
import type { HostClient } from '../../client/host-client.ts';
import { type CheckResult, checkVerdict, type OutputTail } from '../../protocol/project-setup.ts';
import { messageOf, Refusal } from '../../store/refusal.ts';
import { type CliCommand, option } from '../command.ts';
import { print } from '../output.ts';

const POLL_MS = 250;

const linesOf = (output: string) => (output ? output.replaceAll('\t', '    ').split('\n') : []);

/** Unless `quiet`, prints each line once it is whole. */
async function runCheck(host: HostClient, target: string, quiet: boolean): Promise<CheckResult> {
  let printed = 0;
  const show = (tail: OutputTail, whole: boolean) => {
    const lines = linesOf(tail.output).slice(0, whole ? undefined : -1);
    const missed = tail.firstLine - printed;
    const gap = missed > 0 ? [`[${missed} lines came too fast to be shown]`] : [];
    print({ json: null, lines: [...gap, ...lines.slice(Math.max(0, -missed))] }, false);
    printed = Math.max(printed, tail.firstLine + lines.length);
  };
  const catchUp = (tail: OutputTail | null) => tail && show(tail, false);
  // Whatever makes this fail makes the check fail too, which says why.
  const poll = () => host.request('check.output', { target }).then(catchUp, () => {});
  const timer = quiet ? undefined : setInterval(poll, POLL_MS);
  const { firstLine, ...result } = await host.request('check.run', { target }).finally(() => clearInterval(timer));
  if (!quiet) show({ output: result.output, firstLine }, true);
  return result;
}

export const checkCommand: CliCommand<{ send?: true; last?: true; json?: true }> = {
  usage: 'check <pane>',
  summary: "Run the project's check command in a worktree; exit 1 if it fails",
  options: [
    option('--send', "on a failure, hand the output to the worktree's agent"),
    option('--last', 'run nothing and report the latest result; a stale one exits 1'),
  ],
  examples: ['canopy check fix && canopy merge fix', 'canopy check fix --send'],
  async run({ args: [target = ''], options: { send, last, json = false }, host }) {
    const connection = await host();
    const result = await (last ? connection.request('check.get', { target }) : runCheck(connection, target, json));
    if (!result) throw new Refusal(`${target} has not been checked yet. Run "canopy check ${target}".`);
    const verdict = `The check of ${result.worktree} ${checkVerdict(result)}.`;
    const good = result.status === 'passed' && !(last && result.stale);
    if (!good) process.exitCode = 1;
    if (!good) complain(verdict);
    if (send && result.status === 'failed') {
      const told = ({ pane }: { pane: string }) => `Queued the failure for ${pane}.`;
      complain(await connection.request('check.send', { target }).then(told, messageOf));
    }
    return { json: result, lines: [...(last ? linesOf(result.output) : []), ...(good ? [verdict] : [])] };
  },
};
