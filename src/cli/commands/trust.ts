import { complain } from '../../client/complain.ts';
import { agrees } from '../../client/yes-or-no.ts';
import { type TrustItem, trustLabel } from '../../protocol/project-setup.ts';
import { Refusal } from '../../store/refusal.ts';
import { type CliCommand, option } from '../command.ts';
import { print } from '../output.ts';

const describe = (items: TrustItem[]): string[] => [
  'This repository asks canopy to run these, with your rights:',
  ...items.flatMap((item) => [
    '',
    `${trustLabel(item)}: ${item.trusted ? 'approved' : 'not approved'}`,
    ...item.command.split('\n').map((line) => `    ${line}`),
  ]),
  '',
];

export const trustCommand: CliCommand<{ yes?: true; revoke?: true; json?: true }> = {
  usage: 'trust',
  summary: 'Show and approve the commands that this repository asks canopy to run',
  options: [
    option('-y, --yes', 'approve without asking'),
    option('--revoke', 'take back every approval, and the standing answer about installs').conflicts('yes'),
  ],
  examples: ['canopy trust', 'canopy trust --yes'],
  async run({ options: { yes, revoke, json = false }, host }) {
    const connection = await host();
    if (revoke) {
      await connection.request('trust.revoke', {});
      return { json: [], lines: ['Nothing in this repository is approved now.'] };
    }
    const items = await connection.request('trust.list', {});
    if (items.length === 0) return { json: items, lines: ['This repository asks canopy to run nothing.'] };
    if (items.every(({ trusted }) => trusted)) return { json: items, lines: describe(items).slice(0, -1) };
    if (!yes && (json || !process.stdin.isTTY || !process.stdout.isTTY || !process.stderr.isTTY)) {
      complain('Nothing was approved. Run "canopy trust" in a terminal, or add --yes.');
      process.exitCode = 1;
      return { json: items, lines: describe(items) };
    }
    if (!json) print({ json: null, lines: describe(items) }, false);
    if (!yes && !(await agrees('Approve all of them?'))) throw new Refusal('Nothing was approved.');
    await connection.request('trust.approve', { shown: items.map(({ id }) => id) });
    return {
      json: items.map((item) => ({ ...item, trusted: true })),
      lines: ['Approved. canopy asks again if one of them changes.'],
    };
  },
};
