// `machine add`, `machine ls` and `machine rm`.

import { version as ownVersion } from '../../../package.json';
import { complain } from '../../client/complain.ts';
import { requireUser } from '../../client/machines/connect.ts';
import { checkRecord, forgetMachine, listMachines, type MachineRecord } from '../../client/machines/list.ts';
import { MachineProblem, OtherVersion } from '../../client/machines/problem.ts';
import { identify, setUp } from '../../client/machines/set-up.ts';
import { Bridge } from '../../client/ssh/bridge.ts';
import { PROTOCOL } from '../../protocol/wire.ts';
import { messageOf } from '../../store/errors.ts';
import type { Handler } from '../handler.ts';
import { type Report, styled, table } from '../output.ts';
import { SURVEY_PATIENCE_MS, tooSlow } from './every-machine.ts';

async function stateOf(machine: MachineRecord) {
  const signal = AbortSignal.timeout(SURVEY_PATIENCE_MS);
  try {
    const theirs = await identify(await Bridge.open(machine, { ask: false, signal }));
    const problem = theirs.protocol === PROTOCOL ? null : new OtherVersion(machine.name, theirs);
    return { ...machine, connected: !problem, version: theirs.version, running: theirs.running, problem };
  } catch (error) {
    const cause = signal.aborted ? tooSlow(machine) : error;
    const problem = cause instanceof MachineProblem ? cause : new MachineProblem('link', messageOf(cause));
    return { ...machine, connected: false, version: null, running: null, problem };
  }
}

async function list(): Promise<Report> {
  const machines = await Promise.all((await listMachines(complain)).map(stateOf));
  if (machines.length === 0) return { json: [], lines: ['No machines yet. "canopy machine add NAME" adds one.'] };
  const rows = machines.map(({ name, destination, problem, version }) => [
    name,
    destination,
    problem ? styled(problem.summary, 'red') : styled('connected', 'green'),
    version ?? '-',
  ]);
  const problems = machines.flatMap(({ name, problem, version }) => {
    if (problem) return problem.message;
    return version === ownVersion
      ? []
      : `${name} has another version. "canopy machine add ${name}" copies this one there.`;
  });
  const lines = await table(['NAME', 'DESTINATION', 'STATE', 'VERSION'], rows);
  const json = machines.map((each) => ({ ...each, problem: each.problem?.message ?? null }));
  return { json, lines: problems.length > 0 ? [...lines, '', ...problems] : lines };
}

async function add(name: string, given: string | undefined, yes: boolean): Promise<Report> {
  const known = (await listMachines(complain)).find((each) => each.name === name);
  const machine = { name, destination: given ?? known?.destination ?? name };
  checkRecord(machine);
  const { node, git, version, installed, restarted } = await setUp(machine, yes);
  const lines = [
    `${name} has Node ${node.version} and git ${git}.`,
    ...(installed ? [`Copied canopy to ${installed} there.`] : []),
    ...(restarted ? ['Restarted its host. Every pane runs on.'] : []),
    ...(known && known.destination !== machine.destination ? [`Its destination was ${known.destination}.`] : []),
    `${known ? `${name} has` : `Added ${name}, with`} canopy ${version}. "canopy --on ${name}:DIR" opens a project there.`,
  ];
  return { json: { ...machine, connected: true, version, installed, restarted }, lines };
}

export const machine: Handler<'machine'> = async ({ args: [verb, name, destination], options, misuse, on }) => {
  if (on) misuse('the list of machines is kept here. Leave out --on.');
  if (verb === 'ls' ? name !== undefined : verb === 'rm' && destination !== undefined)
    misuse(`too many arguments for "machine ${verb}"`);
  await requireUser();
  if (verb === 'ls') return list();
  if (!name) return misuse(`name the machine: canopy machine ${verb} NAME`);
  if (verb === 'add') return add(name, destination, options.yes === true);
  await forgetMachine(name);
  return { json: { name }, lines: [`Removed ${name} from the list. Its panes and files are untouched.`] };
};
