import { complain } from '../../client/complain.ts';
import { requestWithTerminal } from '../../client/relay.ts';
import { type Checkpoint, someOf } from '../../protocol/merging.ts';
import { type CliCommand, noVerifyOption, option } from '../command.ts';
import { table } from '../output.ts';

export const localTime = (at: string): string => new Date(at).toLocaleString('sv');

function mentionLacks({ id, lacks }: Checkpoint): void {
  if (lacks.length > 0) complain(`Not in checkpoint ${id}, and left alone by a rewind: ${someOf(lacks)}.`);
}

const checkpoint: CliCommand<{ message?: string }> = {
  usage: 'checkpoint <pane>',
  summary: "Save a worktree's files as they are now",
  options: [option('-m, --message <label>', 'a label for it')],
  examples: ['canopy checkpoint fix -m "tests pass"'],
  async run({ args: [worktree = ''], options, host }) {
    const taken = await (await host()).request('checkpoint.take', { worktree, label: options.message });
    mentionLacks(taken);
    return { json: taken, lines: [`Saved checkpoint ${taken.id} of ${worktree}.`] };
  },
};

const checkpoints: CliCommand = {
  usage: 'checkpoints <pane>',
  summary: "List a worktree's checkpoints, oldest first",
  examples: ['canopy checkpoints fix'],
  async run({ args: [worktree = ''], host }) {
    const all = await (await host()).request('checkpoint.list', { worktree });
    if (all.length === 0) return { json: all, lines: [`None yet. "canopy checkpoint ${worktree}" saves one.`] };
    const rows = all.map(({ id, at, label, tree }) => [id, localTime(at), tree.slice(0, 10), label]);
    return { json: all, lines: await table([['ID', 'TIME', 'TREE', 'LABEL'], ...rows]) };
  },
};

const rewind: CliCommand<{ force?: true; verify: boolean }> = {
  usage: 'rewind <pane> <id>',
  summary: "Undo a worktree's work since a checkpoint, commits included, after saving it",
  options: [
    option('--force', 'even though a file that the checkpoint lacks has changed, or it conflicts with the base'),
    noVerifyOption(),
  ],
  examples: ['canopy rewind fix 3'],
  async run({ args: [worktree = '', id = ''], options: { force, verify }, host: connect }) {
    const host = await connect();
    const rewound = await requestWithTerminal(host, 'checkpoint.rewind', { worktree, id, force, verify });
    mentionLacks(rewound.undo);
    for (const warning of rewound.warnings) complain(warning);
    const undo = `"canopy rewind ${worktree} ${rewound.undo.id}" undoes this.`;
    const commits = rewound.commits.map((commit) => `  ${commit}`);
    const undone = commits.length > 0 ? ['Commits that it undid:', ...commits] : [];
    return { json: rewound, lines: [`Rewound ${worktree} to checkpoint ${id}. ${undo}`, ...undone] };
  },
};

export const checkpointCommands: CliCommand[] = [checkpoint, checkpoints, rewind];
