import { complain } from '../../client/complain.ts';
import { requestWithTerminal } from '../../client/relay.ts';
import { type Checkpoint, RESTORABLE_DAYS } from '../../protocol/merging.ts';
import { messageOf } from '../../store/errors.ts';
import { commitSummary, fetchSummary, mergeSummary, updateSummary } from '../../text/merge-reports.ts';
import { linesText } from '../../text/reports.ts';
import { someOf } from '../../text/words.ts';
import type { Context, Handlers } from '../handler.ts';
import { fail, fittedTable, type Report, table } from '../output.ts';
import { removalLines } from '../reports.ts';
import { pr } from './pull-requests.ts';

const localTime = (at: string): string => new Date(at).toLocaleString('sv');

const listUnder = (heading: string, items: string[]) =>
  items.length > 0 ? [heading, ...items.map((item) => `  ${item}`)] : [];

function warnOfMissingFiles({ id, lacks }: Checkpoint): void {
  if (lacks.length > 0) complain(`Not in checkpoint ${id}, and left alone by a rewind: ${someOf(lacks)}.`);
}

async function failOnConflicts(
  request: Context['request'],
  { worktree, base, files, rebase }: { worktree: string; base: string; files: string[]; rebase?: boolean | undefined },
  ask = false,
): Promise<void> {
  fail(`${worktree} conflicts with ${base} in ${someOf(files, 100)}. Nothing was changed.`);
  if (!ask)
    return complain(
      `Add --ask to have its agent resolve that, or run "git ${rebase ? 'rebase' : 'merge'} ${base}" in its worktree.`,
    );
  const { pane } = await request('conflicts.delegate', { worktree, base, files, rebase });
  complain(`Asked ${pane} to resolve that. Try again when it is done.`);
}

async function listRemoved(request: Context['request']): Promise<Report> {
  const removed = await request('worktree.removed', {});
  if (removed.length === 0) return { json: removed, lines: [`None was removed in the last ${RESTORABLE_DAYS} days.`] };
  const rows = removed.map((one) => [one.name, one.branch ?? '-', localTime(one.at), localTime(one.until), one.id]);
  return { json: removed, lines: await table(['NAME', 'BRANCH', 'REMOVED', 'KEPT UNTIL', 'ID'], rows) };
}

export const handlers: Handlers<'Worktrees'> = {
  pr,

  async worktrees({ options, request }) {
    if (options.removed) return listRemoved(request);
    const all = await request('worktree.list', {});
    if (all.length === 0) return { json: all, lines: ['No worktrees. "canopy new" makes one.'] };
    for (const error of new Set(all.map(({ fetchError }) => fetchError)))
      if (error) complain(`The counts may be old. ${error}`);
    const rows = all.map(({ name, branch, base, ahead, behind, unpushed, panes, path, missing }) => [
      name,
      branch ?? '(detached)',
      base,
      [ahead && `${ahead} ahead`, behind && `${behind} behind`, unpushed && `${unpushed} unpushed`]
        .filter(Boolean)
        .join(', ') || '-',
      panes.join(',') || '-',
      missing ? `${path} (missing)` : path,
    ]);
    const headings = ['NAME', 'BRANCH', 'BASE', 'COMMITS', 'PANES', 'PATH'];
    return { json: all, lines: await fittedTable(headings, rows, ['PATH', 'BRANCH', 'PANES']) };
  },

  async merge({ target: worktree, options: { json, remove, ask, ...how }, connect, request }) {
    const merged = await requestWithTerminal(await connect(), 'merge.land', { worktree, ...how });
    for (const warning of merged.warnings) complain(warning);
    if (merged.conflicts.length > 0) {
      await failOnConflicts(
        request,
        { worktree, base: merged.source, files: merged.conflicts, rebase: how.rebase },
        ask,
      );
      return { json: merged };
    }
    const added = listUnder('Untracked files that it added:', merged.commit ? merged.untracked : []);
    const lines = [mergeSummary(worktree, merged), ...added];
    if (!remove) return { json: merged, lines };
    const removed = await request('worktree.remove', { worktree, landedOn: how.into }).catch((error) =>
      fail(`Merged, but not removed. ${messageOf(error)}`),
    );
    return { json: { ...merged, removed }, lines: [...lines, ...(removed ? removalLines(removed) : [])] };
  },

  async conflicts({ request }) {
    const { conflicts, unknown } = await request('conflicts.list', {});
    for (const { name, why } of unknown) complain(`No forecast for ${name}. ${why}`);
    const lines = conflicts.flatMap(({ a, b, withBase, files }) => [
      `${a} and ${withBase ? 'its base ' : ''}${b}`,
      ...files.map((file) => `  ${file}`),
    ]);
    return { json: conflicts, lines: lines.length > 0 ? lines : ['No conflicts found.'] };
  },

  async checkpoints({ target: worktree, request }) {
    const all = await request('checkpoint.list', { worktree });
    if (all.length === 0) return { json: all, lines: [`None yet. "canopy checkpoint ${worktree}" saves one.`] };
    const rows = all.map(({ id, at, label, tree, prompt, ...lines }) => [
      id,
      localTime(at),
      tree.slice(0, 10),
      linesText(lines),
      prompt ? `${label}: ${prompt}` : label,
    ]);
    return { json: all, lines: await table(['ID', 'TIME', 'TREE', 'LINES', 'LABEL'], rows) };
  },

  async checkpoint({ target: worktree, options, request }) {
    const taken = await request('checkpoint.take', { worktree, label: options.message });
    warnOfMissingFiles(taken);
    return { json: taken, lines: [`Saved checkpoint ${taken.id} of ${worktree}.`] };
  },

  async rewind({ target: worktree, args: [id], options: { force, verify }, connect }) {
    const rewound = await requestWithTerminal(await connect(), 'checkpoint.rewind', { worktree, id, force, verify });
    warnOfMissingFiles(rewound.undo);
    for (const warning of rewound.warnings) complain(warning);
    const done = `Rewound ${worktree} to checkpoint ${id}. "canopy rewind ${worktree} ${rewound.undo.id}" undoes this.`;
    return { json: rewound, lines: [done, ...listUnder('Commits that it undid:', rewound.commits)] };
  },

  async update({ target: worktree, options: { ask, verify, rebase, fetch }, connect, request }) {
    const updated = await requestWithTerminal(await connect(), 'merge.update', { worktree, verify, rebase, fetch });
    for (const warning of updated.warnings) complain(warning);
    if (updated.conflicts.length === 0) return { json: updated, lines: [updateSummary(worktree, updated)] };
    await failOnConflicts(request, { worktree, base: updated.source, files: updated.conflicts, rebase }, ask);
    return { json: updated };
  },

  async fetch({ request }) {
    const outcomes = await request('remote.fetch', {});
    for (const { error } of outcomes) if (error) fail(error);
    const lines = outcomes.filter(({ error }) => !error).map(fetchSummary);
    return { json: outcomes, lines: outcomes.length > 0 ? lines : ['There is no base to fetch.'] };
  },

  async commit({ target: worktree, options: { json, ...how }, connect }) {
    const committed = await requestWithTerminal(await connect(), 'merge.commit', { worktree, ...how });
    for (const warning of committed.warnings) complain(warning);
    return { json: committed, lines: [commitSummary(worktree, committed)] };
  },

  async push({ target: worktree, options: { json, ...how }, connect }) {
    const pushed = await requestWithTerminal(await connect(), 'merge.push', { worktree, ...how });
    for (const warning of pushed.warnings) complain(warning);
    return { json: pushed, lines: [`Pushed ${pushed.branch} to ${pushed.remote}.`] };
  },

  async rm({ target: worktree, options: { force, closePanes }, request }) {
    const removed = await request('worktree.remove', { worktree, force, closePanes });
    return { json: removed, lines: removalLines(removed) };
  },

  async keep({ target: worktree, args: [list = ''], options: { closePanes }, request }) {
    const others = list.split(',').flatMap((name) => name.trim() || []);
    const removed = await request('worktree.keep', { worktree, others, closePanes });
    return { json: removed, lines: removed.flatMap(removalLines) };
  },

  async restore({ args: [name], request }) {
    const back = await request('worktree.restore', { name });
    const next = `"canopy open ${back.name}" goes on where it left off; add --setup to install its dependencies again.`;
    return { json: back, lines: [`Restored ${back.name} in ${back.path}`, next] };
  },

  async forget({ args: [worktree], request }) {
    const forgotten = await request('worktree.forget', { worktree });
    return { json: forgotten, lines: [`Forgot ${forgotten.name}. Its files stay in ${forgotten.path}.`] };
  },
};
