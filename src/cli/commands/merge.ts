import { complain } from '../../client/complain.ts';
import type { HostClient } from '../../client/host-client.ts';
import { requestWithTerminal } from '../../client/relay.ts';
import { commitSummary, mergeSummary, someOf, updateSummary } from '../../protocol/merging.ts';
import { messageOf } from '../../store/refusal.ts';
import { type CliCommand, noVerifyOption, option } from '../command.ts';
import { removalLines } from './worktrees.ts';

const askOption = () => option('--ask', 'on a conflict, ask the agent to resolve it');

function fail(message: string): undefined {
  complain(message);
  process.exitCode = 1;
}

async function failOnConflicts(host: HostClient, worktree: string, base: string, files: string[], ask = false) {
  fail(`${worktree} conflicts with ${base} in ${someOf(files, 100)}. Nothing was changed.`);
  if (!ask) return complain(`Add --ask to have its agent resolve that, or run "git merge ${base}" in its worktree.`);
  const { pane } = await host.request('conflicts.delegate', { worktree, base, files });
  complain(`Asked ${pane} to resolve that. Try again when it is done.`);
}

const conflicts: CliCommand = {
  usage: 'conflicts',
  summary: 'List the worktrees that would conflict with each other or with their base, uncommitted work included',
  examples: ['canopy conflicts'],
  async run({ host }) {
    const { conflicts, unknown } = await (await host()).request('conflicts.list', {});
    for (const { name, why } of unknown) complain(`No forecast for ${name}. ${why}`);
    const lines = conflicts.flatMap(({ a, b, withBase, files }) => [
      `${a} and ${withBase ? 'its base ' : ''}${b}`,
      ...files.map((file) => `  ${file}`),
    ]);
    return { json: conflicts, lines: lines.length > 0 ? lines : ['No conflicts found.'] };
  },
};

interface Committing {
  message?: string;
  anyway?: true;
  verify: boolean;
}

const merge: CliCommand<Committing & { squash?: true; remove?: true; into?: string; ask?: true }> = {
  usage: 'merge <pane>',
  summary: "Land a worktree's work on its base, uncommitted work included: whole, or not at all",
  options: [
    option('--squash', 'as one commit'),
    option('-m, --message <message>', 'the commit message'),
    option('--remove', 'remove the worktree afterwards'),
    option('--into <branch>', 'a local branch to land on, in place of the base'),
    askOption(),
    option('--anyway', 'despite conflict markers, files that are left out, or a failed check'),
    noVerifyOption(),
  ],
  examples: ['canopy merge fix', 'canopy merge fix --squash -m "Round the total" --remove'],
  async run({ args: [worktree = ''], options: { squash, message, remove, into, ask, anyway, verify }, host: connect }) {
    const host = await connect();
    const merged = await requestWithTerminal(host, 'merge.land', { worktree, squash, message, into, anyway, verify });
    for (const warning of merged.warnings) complain(warning);
    if (merged.conflicts.length > 0) {
      await failOnConflicts(host, worktree, merged.into, merged.conflicts, ask);
      return { json: merged };
    }
    const lines = [mergeSummary(worktree, merged)];
    if (merged.commit && merged.untracked.length > 0)
      lines.push('Untracked files that it added:', ...merged.untracked.map((file) => `  ${file}`));
    if (!remove) return { json: merged, lines };
    const removed = await host
      .request('worktree.remove', { worktree, landedOn: into })
      .catch((error) => fail(`Merged, but not removed. ${messageOf(error)}`));
    return { json: { ...merged, removed }, lines: [...lines, ...(removed ? removalLines(removed) : [])] };
  },
};

const update: CliCommand<{ ask?: true; verify: boolean }> = {
  usage: 'update <pane>',
  summary: "Merge a worktree's base into it; uncommitted work stays uncommitted",
  options: [askOption(), noVerifyOption()],
  examples: ['canopy update fix'],
  async run({ args: [worktree = ''], options: { ask, verify }, host: connect }) {
    const host = await connect();
    const updated = await requestWithTerminal(host, 'merge.update', { worktree, verify });
    for (const warning of updated.warnings) complain(warning);
    if (updated.conflicts.length === 0) return { json: updated, lines: [updateSummary(worktree, updated)] };
    await failOnConflicts(host, worktree, updated.base, updated.conflicts, ask);
    return { json: updated };
  },
};

const commit: CliCommand<Committing> = {
  usage: 'commit <pane>',
  summary: "Commit the work that review shows, on the worktree's branch",
  options: [
    option('-m, --message <message>', 'the commit message').makeOptionMandatory(),
    option('--anyway', 'despite files that are left out'),
    noVerifyOption(),
  ],
  examples: ['canopy commit fix -m "Round the total"'],
  async run({ args: [worktree = ''], options: { message = '', anyway, verify }, host: connect }) {
    const host = await connect();
    const committed = await requestWithTerminal(host, 'merge.commit', { worktree, message, anyway, verify });
    for (const warning of committed.warnings) complain(warning);
    return { json: committed, lines: [commitSummary(worktree, committed)] };
  },
};

const push: CliCommand<Committing & { remote?: string; committed?: true }> = {
  usage: 'push <pane>',
  summary: "Push a worktree's branch, if that is the work that review shows",
  options: [
    option('--remote <name>', 'where to; by default as git would choose'),
    option('-m, --message <message>', 'commit the uncommitted work first, with this message'),
    option('--committed', 'leave the uncommitted work out').conflicts('message'),
    option('--anyway', 'despite files that no commit would hold'),
    noVerifyOption(),
  ],
  examples: ['canopy push fix', 'canopy push fix -m "Round the total"'],
  async run({ args: [worktree = ''], options: { remote, message, committed, anyway, verify }, host: connect }) {
    const host = await connect();
    const order = { worktree, remote, message, committed, anyway, verify };
    const pushed = await requestWithTerminal(host, 'merge.push', order);
    for (const warning of pushed.warnings) complain(warning);
    return { json: pushed, lines: [`Pushed ${pushed.branch} to ${pushed.remote}.`] };
  },
};

export const mergeCommands: CliCommand[] = [conflicts, merge, update, commit, push];
