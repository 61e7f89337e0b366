import { readFileSync } from 'node:fs';
import { sum } from './statistics.js';

function ticks() {
  const [user, nice, system, , , irq, softirq, stolen] = readFileSync('/proc/stat', 'latin1').match(/\d+/g).map(Number);
  return { wanted: sum([user, nice, system, irq, softirq, stolen]), stolen };
}

/** Starts a meter. Calling the result gives the percent of the CPU time wanted since then that a hypervisor withheld. */
export function startStealMeter() {
  const first = ticks();
  return () => {
    const last = ticks();
    return (100 * (last.stolen - first.stolen)) / Math.max(1, last.wanted - first.wanted);
  };
}
