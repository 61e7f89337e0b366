import { currentProfile } from '../profile.ts';

/** A scan is followed by a rest this many times as long, so a slow repository is scanned less often. */
const REST_FACTOR = 4;
const MAX_REST_MS = 60_000;
/** A scan that takes longer than this may be hung, and the others go on beside it. */
const OVERDUE_MS = 6000;

interface Scannable {
  /** Scans the worktree. It never rejects. */
  refresh(): Promise<void>;
}

interface Plan {
  dueAt: number;
  restUntil: number;
  /** A change is known to be waiting, so it goes before the routine scans. */
  changed: boolean;
}

/**
 * Scans one project's worktrees, one at a time, so that they leave the machine to the agents.
 * Each is also scanned now and then unasked, as watchers miss things on some file systems.
 */
export class ScanQueue {
  private readonly plans = new Map<Scannable, Plan>();
  private timer: NodeJS.Timeout | undefined;
  private scanning = false;
  private readonly underWay = new Set<Scannable>();

  add(worktree: Scannable, withinMs: number): void {
    this.plans.set(worktree, { dueAt: Infinity, restUntil: 0, changed: false });
    this.routine(worktree, withinMs);
  }

  remove(worktree: Scannable): void {
    this.plans.delete(worktree);
    this.advance();
  }

  routine(worktree: Scannable, withinMs: number): void {
    this.bringForward(this.plans.get(worktree), withinMs, false);
  }

  changed(worktree: Scannable, withinMs = currentProfile().gitSettleMs): void {
    this.bringForward(this.plans.get(worktree), withinMs, true);
  }

  private bringForward(plan: Plan | undefined, withinMs: number, changed: boolean): void {
    if (!plan) return;
    plan.changed ||= changed;
    const dueAt = performance.now() + withinMs;
    if (dueAt >= plan.dueAt) return;
    plan.dueAt = dueAt;
    this.advance();
  }

  private advance(): void {
    clearTimeout(this.timer);
    if (this.scanning || this.plans.size === 0) return;
    const now = performance.now();
    const startOf = ({ dueAt, restUntil }: Plan) => Math.max(dueAt, restUntil);
    const waiting = [...this.plans]
      .filter(([worktree]) => !this.underWay.has(worktree))
      .sort(([, a], [, b]) => startOf(a) - startOf(b));
    const due = waiting.filter(([, plan]) => startOf(plan) <= now);
    const next = due.find(([, plan]) => plan.changed) ?? due[0];
    if (next) void this.scan(...next);
    else if (waiting[0]) this.timer = setTimeout(() => this.advance(), Math.ceil(startOf(waiting[0][1]) - now));
  }

  private async scan(worktree: Scannable, plan: Plan): Promise<void> {
    const began = performance.now();
    Object.assign(plan, { dueAt: Infinity, changed: false });
    this.scanning = true;
    this.underWay.add(worktree);
    let isOverdue = false;
    const overdue = setTimeout(() => {
      isOverdue = true;
      this.scanning = false;
      this.advance();
    }, OVERDUE_MS);
    await worktree.refresh();
    clearTimeout(overdue);
    this.underWay.delete(worktree);
    if (!isOverdue) this.scanning = false;
    const now = performance.now();
    // Worktrees that change all the time share the time that one of them would get.
    const changing = [...this.plans.values()].filter(({ changed }) => changed).length;
    plan.restUntil = now + Math.min(MAX_REST_MS, REST_FACTOR * Math.max(1, changing) * (now - began));
    plan.dueAt = Math.min(plan.dueAt, now + currentProfile().gitPollMs * (1 + Math.random()));
    this.advance();
  }
}
