// The latest check of each worktree, and its badge.

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { maskText } from '../../../panes/masking.ts';
import type { CheckResult } from '../../../protocol/project-setup.ts';
import type { Badge } from '../../../protocol/view.ts';
import { exists } from '../../../store/paths.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { onNewSecrets } from '../../core/new-secrets.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Client } from '../../core/socket/client.ts';

const recordSchema = z.object({
  worktree: z.string(),
  command: z.string(),
  status: z.enum(['running', 'passed', 'failed']),
  /** The files that it started on. */
  tree: z.string().nullable(),
  /** Those in its submodules, which the tree lacks. */
  submodules: z.string().default(''),
  exitCode: z.int().nullable(),
  at: z.number(),
  seconds: z.number(),
  output: z.string(),
});
const format = { version: 1, schema: z.object({ checks: z.array(recordSchema) }) };

export type CheckRecord = z.infer<typeof recordSchema>;

const BADGES = {
  running: { text: '… check', tone: 'muted' },
  passed: { text: '✓ check', tone: 'good' },
  failed: { text: '✗ check', tone: 'bad' },
  stale: { text: 'old check', tone: 'muted' },
} satisfies Record<string, Badge>;

/** A worktree's latest check, its submodules' files as last seen, and the run that is under way. */
export const checksOf = stateFor(
  (
    _: Worktree,
  ): {
    record?: CheckRecord;
    submodules?: string;
    run?: { id: string; client: Client; over: Promise<unknown> };
  } => ({}),
);

const fileOf = stateFor(async (project: Project) => {
  const file = project.storedFile('checks.json', format);
  const saved = await file.load();
  for (const worktree of project.worktrees) {
    checksOf(worktree).record = saved?.checks.find((check) => check.worktree === worktree.name);
    showBadge(worktree);
  }
  return file;
});

export const resultOf = (worktree: Worktree, { tree, submodules, ...result }: CheckRecord): CheckResult => ({
  ...result,
  stale:
    tree === null || tree !== worktree.summary.tree || submodules !== (checksOf(worktree).submodules ?? submodules),
});

/** A scan does not look inside submodules, so this does after each one, and whenever a check's result is asked for. */
export async function lookAtSubmodules(worktree: Worktree): Promise<string> {
  const trees = (await exists(join(worktree.path, '.gitmodules')))
    ? await worktree.project.git('submoduleTrees', worktree.where).catch(() => randomUUID())
    : '';
  if (trees === checksOf(worktree).submodules) return trees;
  checksOf(worktree).submodules = trees;
  showBadge(worktree);
  return trees;
}

/** The latest check, also just after a restart. */
export async function savedCheck(worktree: Worktree): Promise<CheckRecord | undefined> {
  await fileOf(worktree.project);
  return checksOf(worktree).record;
}

/** Looks at the worktree's files first, to tell whether the check is stale. */
export async function refreshedCheck(worktree: Worktree): Promise<CheckResult | null> {
  if ((await savedCheck(worktree))?.status !== 'running')
    await Promise.all([worktree.refresh(), lookAtSubmodules(worktree)]);
  const { record } = checksOf(worktree);
  return record ? resultOf(worktree, record) : null;
}

function showBadge(worktree: Worktree): void {
  const { record } = checksOf(worktree);
  const isStale = record && record.status !== 'running' && resultOf(worktree, record).stale;
  if (record) worktree.badges.set('check', BADGES[isStale ? 'stale' : record.status]);
  else worktree.badges.delete('check');
  worktree.project.host.changed();
}

export async function setCheck(worktree: Worktree, record: CheckRecord | undefined): Promise<void> {
  const file = await fileOf(worktree.project);
  checksOf(worktree).record = record;
  showBadge(worktree);
  const checks = worktree.project.worktrees.flatMap((one) => checksOf(one).record ?? []);
  if (record?.status !== 'running') await file.save({ checks: checks.filter((one) => one.status !== 'running') });
}

async function maskOutputAgain(worktree: Worktree): Promise<void> {
  await fileOf(worktree.project);
  const { record } = checksOf(worktree);
  if (!record) return;
  const output = maskText(record.output);
  if (output !== record.output) await setCheck(worktree, { ...record, output });
}

export function followChecks(host: Host): void {
  onNewSecrets(host, async () => {
    for (const worktree of [...host.projects].flatMap(({ worktrees }) => worktrees)) await maskOutputAgain(worktree);
  });
  host.on('projectOpened', fileOf);
  host.on('worktreeChanged', showBadge);
  host.on('worktreeScanned', (worktree) => checksOf(worktree).record && void lookAtSubmodules(worktree));
  host.on('worktreeRemoved', (worktree) => checksOf(worktree).record && void setCheck(worktree, undefined));
}
