import { describe, expect } from 'vitest';
import { adaptTo, currentProfile } from '../../src/host/core/profile.ts';
import { linuxState, macState } from '../../src/host/features/resources/machine.ts';
import { Pressure } from '../../src/host/features/resources/pressure.ts';
import { test } from '../support/canopy.js';
import { makeRepo } from '../support/repo.js';

const GB = 2 ** 30;

function machineWith(files) {
  const { write, root } = makeRepo(null);
  write({ 'proc/meminfo': 'MemTotal:  16777216 kB\nMemFree: 1 kB\nMemAvailable:  8388608 kB\n', ...files });
  return linuxState(root);
}

describe('reading the machine', () => {
  test('with no limit, the figures are those of the machine', async () => {
    const state = await machineWith({ 'proc/self/cgroup': '0::/a\n', 'sys/fs/cgroup/a/memory.max': 'max\n' });
    expect(state).toEqual({
      memory: { total: 16 * GB, available: 8 * GB, limited: false },
      stalled: 0,
      onBattery: false,
    });
  });

  test("a limit on a group above canopy's counts, and its file cache is available", async () => {
    const { memory, stalled } = await machineWith({
      'proc/self/cgroup': '0::/a/b\n',
      'proc/pressure/memory': 'some avg10=30.00 avg60=0\nfull avg10=12.50 avg60=0\n',
      'sys/fs/cgroup/a/memory.max': 'max\n',
      'sys/fs/cgroup/a/memory.high': `${4 * GB}\n`,
      'sys/fs/cgroup/a/memory.current': `${4 * GB}\n`,
      'sys/fs/cgroup/a/memory.stat': `anon 5\nactive_file ${GB / 2}\ninactive_file ${GB / 2}\n`,
    });
    expect({ memory, stalled }).toEqual({ memory: { total: 4 * GB, available: GB, limited: true }, stalled: 12.5 });
  });

  test('a container with first-version groups sees its own at the top', async () => {
    const { memory } = await machineWith({
      'proc/self/cgroup': '5:cpu:/\n4:memory:/docker/abc\n',
      'sys/fs/cgroup/memory/memory.limit_in_bytes': `${2 * GB}\n`,
      'sys/fs/cgroup/memory/memory.usage_in_bytes': `${2 * GB}\n`,
      'sys/fs/cgroup/memory/memory.stat': `inactive_file 7\ntotal_inactive_file ${GB / 8}\n`,
    });
    expect(memory).toEqual({ total: 2 * GB, available: GB / 8, limited: true });
  });

  test("the machine's battery counts, and a mouse's does not", async () => {
    const mouse = {
      'sys/class/power_supply/mouse/status': 'Discharging\n',
      'sys/class/power_supply/mouse/scope': 'Device\n',
    };
    const onBattery = async (status) =>
      (await machineWith({ ...mouse, 'sys/class/power_supply/BAT0/status': status })).onBattery;
    expect(await Promise.all(['Charging\n', 'Discharging\n'].map(onBattery))).toEqual([false, true]);
  });

  test("macOS's answers are read, and no answer is no shortage", () => {
    expect(macState('25\n', "Now drawing from 'Battery Power'\n", 8 * GB)).toMatchObject({
      memory: { available: 2 * GB },
      onBattery: true,
    });
    expect(macState('', '', 8 * GB)).toMatchObject({ memory: null, onBattery: false });
  });
});

describe('hysteresis', () => {
  /** The shortages after each of these looks, 20 seconds apart. */
  function shortagesAfter(looks) {
    const pressure = new Pressure();
    return looks.map(({ percent = 50, ...look }, index) => {
      const memory = { total: 100 * GB, available: percent * GB };
      pressure.observe(
        { memory, stalled: 0, onBattery: false, worktrees: 0, lowMemoryPercent: 10, ...look },
        index * 20_000,
      );
      return pressure.current.map(({ shortage }) => shortage).join();
    });
  }

  test('memory must come well back, and stay back', () => {
    const low = 'low-memory';
    const percents = [12, 9, 14, 14, 14, 30, 12, 30, 30, 12];
    expect(shortagesAfter(percents.map((percent) => ({ percent })))).toEqual(['', ...Array(7).fill(low), '', '']);
  });

  test('so must the number of worktrees', () => {
    const counts = [11, 12, 10, 10, 10, 9, 9, 11];
    expect(shortagesAfter(counts.map((worktrees) => ({ worktrees })))).toEqual([
      '',
      ...Array(5).fill('crowded'),
      '',
      '',
    ]);
  });

  test('shortages add up', () => {
    expect(shortagesAfter([{ onBattery: true, stalled: 11 }])).toEqual(['battery,low-memory']);
    const normal = currentProfile();
    adaptTo(['battery', 'low-memory']);
    expect(currentProfile().busySampleMs).toBeGreaterThan(normal.busySampleMs);
    expect(currentProfile().historyInMemory).toBeLessThan(normal.historyInMemory);
    adaptTo([]);
    expect(currentProfile()).toEqual(normal);
  });
});

test('status shows the profile and why', async ({ canopy }) => {
  expect(await canopy.json(['status'])).toMatchObject({ running: false, profile: null });
  canopy.configure('[resources]\nlow_memory_percent = 100');
  await canopy.shell('one');
  expect(await canopy.run(['status'])).toMatch(/profile is low-memory: \S+ of the .* of memory is available/);
  const short = (await canopy.json(['status'])).profile;

  canopy.configure('[resources]\nlow_memory_percent = 100\nprofile = "normal"');
  await canopy.shell('two');
  const { profile } = await canopy.json(['status']);
  expect(profile).toMatchObject({ name: 'normal', reason: 'the config asks for it' });
  expect(profile.frameMs).toBeLessThan(short.frameMs);
});
