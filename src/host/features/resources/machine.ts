// Reads the state of the machine's memory and power.

import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

interface Memory {
  available: number;
  total: number;
  /** The figures are those of a control group's limit, which is tighter than the machine. */
  limited: boolean;
}

export interface MachineState {
  memory: Memory | null;
  /** The share of the last ten seconds, in percent, in which everything was waiting for memory. */
  stalled: number;
  onBattery: boolean;
}

const CGROUP_V1 = {
  entry: /^\d+:(?:[^:]*,)?memory(?:,[^:]*)?:(.*)$/m,
  mount: 'sys/fs/cgroup/memory',
  limits: ['memory.limit_in_bytes'],
  usage: 'memory.usage_in_bytes',
  cache: 'total_(?:in)?active_file',
};
const CGROUP_V2 = {
  entry: /^0::(.*)$/m,
  mount: 'sys/fs/cgroup',
  limits: ['memory.max', 'memory.high'],
  usage: 'memory.current',
  cache: '(?:in)?active_file',
};

/** What cannot be read is empty: most of these files exist on some machines only. */
function read(...parts: string[]): string {
  try {
    return readFileSync(join(...parts), 'latin1').trim();
  } catch {
    return '';
  }
}

const sumOf = (text: string, name: string): number =>
  [...text.matchAll(new RegExp(`^${name}:? +(\\d+)`, 'gm'))].reduce((sum, [, value]) => sum + Number(value), 0);

const withAncestors = (path: string): string[] =>
  path === dirname(path) ? [path] : [path, ...withAncestors(dirname(path))];

/** A limit on any group above ours binds too. File cache counts as available, as the kernel takes it back first. */
function cgroupMemory(root: string, machineTotal: number): Memory[] {
  const membership = read(root, 'proc/self/cgroup');
  return [CGROUP_V1, CGROUP_V2].flatMap(({ entry, mount, limits, usage, cache }) => {
    const group = entry.exec(membership)?.[1];
    return (group ? withAncestors(group) : []).flatMap((path) => {
      const folder = join(root, mount, path);
      const total = Math.min(...limits.map((file) => Number(read(folder, file)) || Infinity));
      if (total >= machineTotal) return [];
      const used = Number(read(folder, usage)) - sumOf(read(folder, 'memory.stat'), cache);
      return { total, available: Math.max(0, total - Math.max(0, used)), limited: true };
    });
  });
}

/** A battery's firmware may take a good part of a second to answer, so these files are not read directly. */
async function drawsOnBattery(root: string): Promise<boolean> {
  const folder = join(root, 'sys/class/power_supply');
  const ask = async (...parts: string[]) => (await readFile(join(folder, ...parts), 'latin1').catch(() => '')).trim();
  for (const name of await readdir(folder).catch(() => [])) {
    // The battery of a mouse has the scope "Device".
    if ((await ask(name, 'status')) === 'Discharging' && (await ask(name, 'scope')) !== 'Device') return true;
  }
  return false;
}

export async function linuxState(root = '/'): Promise<MachineState> {
  const meminfo = read(root, 'proc/meminfo');
  const total = sumOf(meminfo, 'MemTotal') * 1024;
  const machine = { total, available: sumOf(meminfo, 'MemAvailable') * 1024, limited: false };
  const tightest = (a: Memory, b: Memory) => (b.available / b.total < a.available / a.total ? b : a);
  return {
    memory: meminfo.includes('MemAvailable') ? cgroupMemory(root, total).reduce(tightest, machine) : null,
    stalled: Number(/^full avg10=([\d.]+)/m.exec(read(root, 'proc/pressure/memory'))?.[1] ?? 0),
    onBattery: await drawsOnBattery(root),
  };
}

/** Parses the output of `sysctl -n kern.memorystatus_level`, the percentage available, and of `pmset -g ps`. */
export function macState(level: string, power: string, total: number): MachineState {
  return {
    memory: /^\d+\s*$/.test(level) ? { total, available: (total * Number(level)) / 100, limited: false } : null,
    stalled: 0,
    onBattery: power.includes("'Battery Power'"),
  };
}
