// Keeps `pane.modelUsage` true. An agent's files are looked at during a turn and just after it, and never at rest.
import { isDeepStrictEqual } from 'node:util';
import { UNKNOWN_USAGE, type Usage } from '../../../protocol/pane-info.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Reading } from './jobs.ts';

/** An agent's files may lag behind its screen, so each change of state is followed by looks after these pauses. */
const PAUSES_MS = [0, 1000, 3000];
const IN_TURN_MS = 5000;

class UsageFollower {
  private last: Reading | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Counts the times that looking began anew, so that a look which was overtaken is dropped. */
  private round = 0;
  private hasFailed = false;

  constructor(private readonly pane: Pane) {}

  /** What was known is of another conversation. */
  forget(): void {
    this.last = undefined;
    this.show(UNKNOWN_USAGE);
    this.follow();
  }

  follow(): void {
    clearTimeout(this.timer);
    this.lookAfter(PAUSES_MS, ++this.round);
  }

  private lookAfter([pauseMs, ...later]: number[], round: number): void {
    const { pane } = this;
    if (round !== this.round || !pane.conversation?.id || !pane.pty || !pane.agent?.usage) return;
    if (pauseMs === undefined && pane.state !== 'working') return;
    this.timer = setTimeout(async () => {
      await this.look(round).catch((error) => {
        if (!this.hasFailed) log(`Could not read the usage of ${pane.name}: ${error}`);
        this.hasFailed = true;
      });
      this.lookAfter(later, round);
    }, pauseMs ?? IN_TURN_MS);
  }

  private async look(round: number): Promise<void> {
    const { agent, conversation, pty, launch, project } = this.pane;
    if (!agent?.usage || agent.name !== conversation?.agent || !conversation.id || !pty || !launch) return;
    const reading = await project.host.worker.run('readUsage', {
      source: agent.usage,
      id: conversation.id,
      agent: { root: pty.pid, programNames: agent.programNames, env: launch.env },
      last: this.last,
    });
    if (round !== this.round) return;
    this.last = reading;
    // A file that is being written anew says nothing for a moment.
    if (reading && !isDeepStrictEqual(reading.usage, UNKNOWN_USAGE)) this.show(reading.usage);
  }

  private show(modelUsage: Usage): void {
    if (!isDeepStrictEqual(modelUsage, this.pane.modelUsage)) this.pane.update({ modelUsage });
  }
}

const followerOf = stateFor((pane: Pane) => new UsageFollower(pane));

export function register(host: Host): void {
  host.on('paneState', (pane) => followerOf(pane).follow());
  host.on('takenOver', () => {
    for (const pane of host.projects.panes()) if (pane.monitor) followerOf(pane).follow();
  });
  host.on('conversationChanged', (pane) => followerOf(pane).forget());
}
