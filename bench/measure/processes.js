// What /proc says about a session's processes.
import { readdirSync, readFileSync } from 'node:fs';
import { sum } from './statistics.js';

/** In the environment of every program in a pane. */
export const PANE_MARK = 'BENCH_PANE=1';
const MS_PER_TICK = 10;

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    // It has ended, or is another user's.
    return '';
  }
}

function describe(pid) {
  const stat = read(pid, 'stat');
  const fields = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
  // With the time of the children it has reaped, so that short git runs count.
  return { pid, parent: fields[1], ticks: sum(fields.slice(11, 15)), env: read(pid, 'environ').split('\0') };
}

/** Every process that runs with this temporary home, which finds daemons too, and all their descendants. */
export function processesOf(home) {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const all = new Map(pids.map(Number).map((pid) => [pid, describe(pid)]));
  const has = (one, variable) =>
    one !== undefined && (one.env.includes(variable) || has(all.get(one.parent), variable));
  return [...all.values()]
    .filter((one) => has(one, `HOME=${home}`))
    .map((one) => ({ pid: one.pid, ticks: one.ticks, inPane: has(one, PANE_MARK) }));
}

const field = (pid, file, name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(read(pid, file))?.[1] ?? 0);

export const pssMegabytes = (processes) => sum(processes.map(({ pid }) => field(pid, 'smaps_rollup', 'Pss'))) / 1024;

export const bytesRead = (pid) => field(pid, 'io', 'rchar');

export const descriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length;

/** Starts a meter. Calling the result gives the CPU (percent of a core) and the terminal's kB/s since then. */
export function startMeter(session) {
  const sample = () => ({
    cpuMs: sum(session.processes().map(({ ticks }) => ticks)) * MS_PER_TICK,
    bytes: session.terminal.bytes,
    at: performance.now(),
  });
  const first = sample();
  return () => {
    const last = sample();
    const ms = last.at - first.at;
    return { cpu: (100 * (last.cpuMs - first.cpuMs)) / ms, traffic: (last.bytes - first.bytes) / ms };
  };
}
