import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import type { Claim } from '../../../panes/processes/attribution.ts';
import { ProcTable } from '../../../panes/processes/proc-table.ts';
import { type Depth, ProcessScanner, type Reading } from '../../../panes/processes/scanner.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import { currentProfile } from '../profile.ts';
import { claimOf } from './close.ts';
import { TYPING_GAP_MS } from './monitor.ts';

/** A new pane, or a shell that was typed into, is looked at this soon whatever the profile. */
const PROMPT_MS = 300;
/**
 * A command that has been silent this long, such as a server, is left to the slow cycle. An agent in a turn never is.
 */
const SILENCE_MS = 2000;
/** One sample in this many also measures CPU, memory and ports, which costs more than what the detectors need. */
const SAMPLES_PER_FIGURES = 4;
/** The slow cycle grows with the time since a pane last printed or got a key, up to this many times its length. */
const MOST_STRETCH = 4;
/** A pane that uses this much of a core is not at rest, however silent. */
const RESTLESS_CPU = 5;
/** A request waits this long for a stalled reading, and then makes do with the last figures. */
const PATIENCE_MS = 1000;

/** Feeds every pane's detector and figures from one reading of the process table a cycle. */
export class Sampler extends EventEmitter<{ figures: [] }> {
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private figuresAt = -Infinity;
  private stirredAt = -Infinity;
  private activeAt = performance.now();
  /** One reading runs at a time, so that none is recorded after a later one. */
  private readonly reading = new Mutex();
  /** With /proc the host needs no worker, which can then leave. Elsewhere it takes `ps`, and the host forks nothing. */
  private readonly scanner =
    process.platform === 'linux' ? new ProcessScanner(new ProcTable(), process.pid) : undefined;

  constructor(private readonly host: Host) {
    super();
    host.on('paneAdded', (pane) => {
      let awaitsPause = false;
      const afterPause = () => {
        awaitsPause = false;
        hurry(0);
      };
      const hurry = (ms: number): void => {
        this.activeAt = performance.now();
        // Text and its echo start no program, so one look when the typing pauses is enough.
        if (pane.monitor?.isTypedInto) {
          if (!awaitsPause) setTimeout(afterPause, TYPING_GAP_MS).unref();
          awaitsPause = true;
          return;
        }
        if (!pane.monitor?.wantsSamples) return this.sampleWithin(currentProfile().quietSampleMs);
        this.stirredAt = this.activeAt;
        this.sampleWithin(ms);
      };
      const keepUp = () => hurry(currentProfile().busySampleMs);
      pane.on('input', () => hurry(PROMPT_MS)).on('evidence', keepUp);
      pane.emulator.on('change', keepUp);
      this.figuresAt = -Infinity;
      this.sampleWithin(PROMPT_MS);
    });
  }

  /** Brings every pane's `usage` and meter up to date. */
  async refresh(depth: Exclude<Depth, 'samples'> = 'figures'): Promise<void> {
    await Promise.race([this.read(depth), delay(PATIENCE_MS, undefined, { ref: false })]);
  }

  /** Reads these process trees now, and records nothing. There are no readings if it fails. */
  readTrees(claims: Claim[], depth: Depth): Promise<Reading[]> {
    return (this.scanner?.read(claims, depth) ?? this.host.worker.run('sampleTrees', { claims, depth })).catch(
      () => [],
    );
  }

  private sampleWithin(ms: number): void {
    const dueAt = performance.now() + ms;
    if (this.dueAt <= dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => void this.cycle(), ms);
  }

  private async cycle(): Promise<void> {
    const { busySampleMs, quietSampleMs } = currentProfile();
    await this.read(performance.now() - this.figuresAt >= SAMPLES_PER_FIGURES * busySampleMs ? 'figures' : 'samples');
    this.dueAt = Infinity;
    const panes = this.host.projects.panes();
    const stirred = performance.now() - this.stirredAt < SILENCE_MS;
    const busy = panes.some((pane) => pane.monitor?.wantsSamples && (stirred || pane.monitor.actsAsAgent));
    if (panes.some(({ usage }) => usage.cpu >= RESTLESS_CPU)) this.activeAt = performance.now();
    const restMs = Math.min(Math.max(quietSampleMs, performance.now() - this.activeAt), MOST_STRETCH * quietSampleMs);
    if (panes.length > 0) this.sampleWithin(busy ? busySampleMs : restMs);
  }

  private read(depth: Depth): Promise<void> {
    return this.reading.runExclusive(() => this.readNow(depth)).catch(log);
  }

  private async readNow(depth: Depth): Promise<void> {
    const panes = this.host.projects.panes().filter((pane) => depth !== 'samples' || pane.monitor?.wantsSamples);
    // A process that is known only by its directory is counted for the first pane there, so running panes go first.
    panes.sort((a, b) => Number(!a.pty) - Number(!b.pty));
    if (panes.length === 0) return;
    const claims = panes.map(claimOf);
    const readings = await this.readTrees(claims, depth);
    const at = performance.now();
    for (const [index, pane] of panes.entries()) {
      const { sample, processes } = readings[index] ?? {};
      // The pane's process has ended or been replaced during the reading.
      if (claims[index]?.root !== (pane.pty?.pid ?? -1)) continue;
      if (sample) pane.monitor?.processes(sample);
      if (processes) pane.recordUsage(processes, at);
    }
    if (depth === 'samples') return;
    this.figuresAt = at;
    this.emit('figures');
  }
}
