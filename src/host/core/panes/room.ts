import { paths } from '../../../store/paths.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Host } from '../host.ts';
import type { Program } from './program.ts';

/** Making a worktree takes a while, and other requests must count these meanwhile. */
const promised = new Set<Program>();

/** Opens a pane for each program in turn, or refuses them all if that would pass `max_panes`. */
export async function withRoomFor(host: Host, programs: Program[], open: (program: Program) => Promise<void>) {
  const { max_panes: limit } = host.config;
  const others = host.projects.panes().filter(({ program }) => !promised.has(program));
  if (others.length + promised.size + programs.length > limit)
    throw new Refusal(`That would be more than ${limit} panes. Close some, or raise max_panes in ${paths.config}.`);
  for (const program of programs) promised.add(program);
  try {
    for (const program of programs) await open(program);
  } finally {
    for (const program of programs) promised.delete(program);
  }
}
