import type { Agent } from '../agents/agent.ts';
import type { Reading } from './screen/reading.ts';
import type { Signals } from './signals/signals.ts';
import type { Look, Verdict } from './verdict.ts';

interface Evidence {
  verdict: Verdict;
  agent: Agent | null;
  signals: Signals;
  reading: Reading | undefined;
  look: Look;
  foreground: { pid: number; argv: string[] } | null;
}

export type Explanation = ReturnType<typeof explain>;

/** The evidence as plain data. Times are milliseconds ago, or null for never. */
export function explain({ verdict, agent, signals, reading, look, foreground }: Evidence, now: number) {
  const { keys, motion, cpu, reports } = signals;
  const ago = (at: number) => (Number.isFinite(at) ? Math.round(now - at) : null);
  const report = reports.current;
  return {
    ...verdict,
    agent: agent?.name ?? null,
    foreground,
    input: look.input,
    inputDoubt: reading?.prompt?.doubt ?? null,
    dialog: look.dialog,
    report: report ? { state: report.state, message: report.message, msAgo: ago(report.at) } : null,
    regions: reading?.regions ?? null,
    rules: (agent?.rules ?? []).map((rule) => ({
      state: rule.state,
      region: rule.region,
      pattern: rule.pattern.source,
      matches: reading?.matches.includes(rule) ?? false,
    })),
    msSince: {
      newText: ago(motion.textAt),
      unprovokedText: ago(motion.run.to),
      newTitle: ago(motion.titleAt),
      key: ago(keys.keyAt),
      enter: ago(keys.enterAt),
      interrupt: ago(keys.interruptAt),
      resize: ago(keys.resizedAt),
    },
    cpu: { percent: Math.round(cpu.share * 100), busy: cpu.busy, msAgo: ago(cpu.sampledAt) },
  };
}
