// The latest check of each worktree, and its badge.
import { join } from 'node:path';
import { z } from 'zod';
import type { CheckResult } from '../../../protocol/project-setup.ts';
import type { Badge } from '../../../protocol/view.ts';
import { StoredFile } from '../../../store/stored-file.ts';
import type { Host } from '../../core/host.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';

const recordSchema = z.object({
  worktree: z.string(),
  command: z.string(),
  status: z.enum(['running', 'passed', 'failed']),
  /** The files that it started on. */
  tree: z.string().nullable(),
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

const records = new WeakMap<Worktree, CheckRecord>();
const files = new WeakMap<Project, { file: StoredFile<{ checks: CheckRecord[] }>; loaded: Promise<void> }>();

export const checkRecord = (worktree: Worktree) => records.get(worktree);

export const resultOf = ({ summary }: Worktree, { tree, ...result }: CheckRecord): CheckResult => ({
  ...result,
  stale: tree === null || tree !== summary.tree,
});

/** As of the last look at its files: `refreshedCheck` looks first. */
function checkResult(worktree: Worktree): CheckResult | null {
  const record = records.get(worktree);
  return record ? resultOf(worktree, record) : null;
}

/** The latest check, also just after a restart. */
export async function savedCheck(worktree: Worktree): Promise<CheckRecord | undefined> {
  await files.get(worktree.project)?.loaded;
  return records.get(worktree);
}

export async function refreshedCheck(worktree: Worktree): Promise<CheckResult | null> {
  if ((await savedCheck(worktree))?.status !== 'running') await worktree.refresh();
  return checkResult(worktree);
}

function checkSummary(worktree: Worktree): keyof typeof BADGES | null {
  const result = checkResult(worktree);
  return result && (result.stale && result.status !== 'running' ? 'stale' : result.status);
}

function showBadge(worktree: Worktree): void {
  const summary = checkSummary(worktree);
  if (summary) worktree.badges.set('check', BADGES[summary]);
  else worktree.badges.delete('check');
  worktree.project.host.changed();
}

export async function setCheck(worktree: Worktree, record: CheckRecord | undefined): Promise<void> {
  const { project } = worktree;
  const stored = files.get(project);
  await stored?.loaded;
  if (record) records.set(worktree, record);
  else records.delete(worktree);
  showBadge(worktree);
  const checks = project.worktrees.flatMap((one) => records.get(one) ?? []);
  if (record?.status !== 'running')
    await stored?.file.save({ checks: checks.filter((one) => one.status !== 'running') });
}

export function followChecks(host: Host): void {
  host.on('projectOpened', (project) => {
    const file = new StoredFile(join(project.stateFolder, 'checks.json'), format, (text) => host.warn(text));
    const loaded = file.load().then((saved) => {
      for (const worktree of project.worktrees) {
        const record = saved?.checks.find((check) => check.worktree === worktree.name);
        if (!record) continue;
        records.set(worktree, record);
        showBadge(worktree);
      }
    });
    files.set(project, { file, loaded });
  });
  host.on('worktreeChanged', showBadge);
  host.on('worktreeRemoved', (worktree) => records.has(worktree) && void setCheck(worktree, undefined));
}
