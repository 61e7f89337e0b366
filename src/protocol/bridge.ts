// What `canopy bridge` and a client on another machine say to each other. It never changes, so that two versions can
// always find out that they differ, and restart the host.
//
// The bridge prints BRIDGE_READY, after whatever the login's start-up files have printed. From then on both send the
// messages of wire.ts: first an order and its answer, and then whatever the client and the host have to say.

export const BRIDGE_READY = '\ncanopy-bridge-1\n';

/** The ids of the requests that the bridge makes of the host. Their replies go to the client like any other. */
export const HELLO_ID = -1;
export const BEAT_ID = 0;

/** Each end sends something at least this often. */
export const BEAT_MS = 3000;
/**
 * The bridge gives up a whole beat before the client does. So once the client calls a machine unreachable, nothing
 * that is still on its way there is acted on, even if the link comes back.
 */
export const BRIDGE_PATIENCE_MS = 9000;
export const CLIENT_PATIENCE_MS = BRIDGE_PATIENCE_MS + BEAT_MS;

/** How long the other end has been silent, including any time for which this machine was asleep. */
export class Silence {
  private since = { running: performance.now(), wall: Date.now() };

  /** The monotonic clock stands still during a sleep, and the wall clock can be set back, so both are read. */
  get ms(): number {
    return Math.max(performance.now() - this.since.running, Date.now() - this.since.wall);
  }

  end(): void {
    this.since = { running: performance.now(), wall: Date.now() };
  }
}

/** These commands read the host's own files, so the bridge runs them on its machine. */
export const RUN_THERE = ['status', 'stop', 'restart-host', 'doctor'];

/** `directory` is absolute, or else taken from the home. `start` says whether to start a host if none is running. */
export type Order = { directory: string } & ({ protocol: number; start: boolean } | { run: string[] });

/** The bridge answers an order with one of these, or else with the host's reply to `hello`. */
export type BridgeAnswer =
  | { bridge: 'refused'; text: string }
  | { bridge: 'idle'; version: string; protocol: number }
  | { bridge: 'ran'; exitCode: number; stdout: string; stderr: string };
