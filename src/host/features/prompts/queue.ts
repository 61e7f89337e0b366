import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { messageOf, UserError } from '../../../store/errors.ts';
import type { StoredFile } from '../../../store/stored-file.ts';
import { stateFor } from '../../core/feature-state.ts';
import { log } from '../../core/log.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { nextEvidence } from '../../core/panes/until.ts';
import type { Project } from '../../core/projects/project.ts';
import { redactProse } from '../timeline/index.ts';
import { type Attachment, composePrompt, isAgentPane } from './attachments.ts';
import { deliver, typableText } from './deliver.ts';
import { Prompt, queueFormat, type SavedPrompt } from './prompt.ts';
import { isNearlyReady, obstacleIn } from './readiness.ts';

declare module '../../core/host.ts' {
  interface HostEvents {
    /** `text` is as the user gave it, without attachments. */
    promptQueued: [pane: Pane, text: string];
  }
}

const MAX_QUEUED_PER_PANE = 100;
/** Failed prompts are limited, because each may be 128 KB and the file is written whole. */
const MAX_FAILURES_KEPT = 100;
const LOOK_AGAIN_MS = { soon: 100, later: 1000 };

/** Returns a prompt's first line, uncut: the timeline shortens it after hiding credentials, which a cut could split. */
const summary = (text: string) => redactProse(/\S.{0,2000}/.exec(text)?.[0] ?? '');

/** A project's prompts that are waiting or have failed. Each pane gets its own in order, one at a time. */
export class PromptQueue extends EventEmitter<{ failed: [prompt: Prompt] }> {
  private all: Prompt[] = [];
  private readonly file: StoredFile<{ prompts: SavedPrompt[] }>;
  private readonly served = new Set<Pane>();
  /** The prompts that have been saved, which the next host would find and send. */
  private readonly onDisk = new WeakSet<Prompt>();
  private stopped = false;

  constructor(private readonly project: Project) {
    super();
    this.file = project.storedFile('prompts.json', queueFormat);
  }

  prompts(pane?: Pane): Prompt[] {
    return this.all.filter((prompt) => !pane || prompt.pane === pane);
  }

  async load(): Promise<void> {
    this.all = ((await this.file.load())?.prompts ?? []).map((record) => new Prompt(this.project, record));
    for (const prompt of this.all) {
      this.onDisk.add(prompt);
      if (prompt.stage === 'sending')
        prompt.enter('failed', 'canopy stopped while typing it in, so it may have arrived');
      else if (prompt.stage === 'queued' && !prompt.pane) prompt.enter('failed', 'its pane is gone');
    }
    this.showCounts();
    // By then each screen shows what its program wrote while there was no host, which may be a dialog.
    for (const pane of this.project.panes) void this.project.host.ready.then(() => this.dispatch(pane));
  }

  /** Whether the pane is about to get a queued prompt. A prompt that is held up until the user acts does not count. */
  isAboutToPrompt(pane: Pane): boolean {
    const [next] = this.waitingFor(pane);
    return next !== undefined && (next.stage === 'sending' || isNearlyReady(pane));
  }

  mustHaveRoom(pane: Pane): void {
    if (this.waitingFor(pane).length < MAX_QUEUED_PER_PANE) return;
    throw new UserError(`The queue of ${pane.name} is full. "canopy queue ${pane.name} --clear" empties it.`);
  }

  async add(pane: Pane, text: string, forAgent = isAgentPane(pane)): Promise<Prompt> {
    const prompt = new Prompt(this.project, {
      id: randomBytes(3).toString('hex'),
      paneId: pane.id,
      paneName: pane.name,
      forAgent,
      at: Date.now(),
      text,
      stage: 'queued',
      failure: null,
    });
    if (this.waitingFor(pane).length > 0) prompt.hold('an earlier prompt goes first');
    this.all.push(prompt);
    if (await this.save()) this.onDisk.add(prompt);
    void this.dispatch(pane);
    return prompt;
  }

  async cancel(prompt: Prompt): Promise<void> {
    if (prompt.stage === 'queued') prompt.enter('failed', 'it was cancelled');
    this.all = this.all.filter((each) => each !== prompt);
    prompt.pane?.recheck();
    await this.save();
  }

  /** Keeps a prompt from being sent while it is edited, and keeps its text in case the edit is never sent. */
  async withdraw(prompt: Prompt): Promise<void> {
    if (prompt.stage === 'queued') prompt.enter('failed', 'it was taken out for editing');
    prompt.pane?.recheck();
    await this.save();
  }

  /** Queues a failed prompt again, for the same pane or else for the pane that has its name now. */
  async retry(failed: Prompt): Promise<Prompt> {
    const { id, text, forAgent, paneName } = failed.saved();
    const pane = failed.pane ?? this.project.panes.find(({ name }) => name === paneName);
    if (failed.stage !== 'failed') throw new UserError('That prompt has not failed: it is still in the queue.');
    if (!pane) throw new UserError(`${paneName} is gone. Use "canopy queue --show ${id} | canopy send PANE".`);
    const [prompt] = await Promise.all([this.add(pane, text, forAgent), this.cancel(failed)]);
    return prompt;
  }

  fail(prompt: Prompt, reason: string): void {
    if (prompt.stage === 'failed') return;
    prompt.enter('failed', reason);
    const tooOld = this.all.filter(({ stage }) => stage === 'failed').slice(0, -MAX_FAILURES_KEPT);
    this.all = this.all.filter((each) => !tooOld.includes(each));
    this.record(prompt, `Not delivered, as ${reason}: `);
    this.emit('failed', prompt);
  }

  /** Lets what is being typed in finish. The rest stays on disk for the next host. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.all.filter(({ stage }) => stage === 'sending').map(({ ended }) => ended));
    if (this.served.size + this.all.length > 0) await this.save();
  }

  private waitingFor(pane: Pane): Prompt[] {
    return this.all.filter((prompt) => prompt.stage !== 'failed' && prompt.saved().paneId === pane.id);
  }

  private async dispatch(pane: Pane): Promise<void> {
    if (this.served.has(pane)) return;
    this.served.add(pane);
    for (let [next] = this.waitingFor(pane); next && !this.stopped; [next] = this.waitingFor(pane)) {
      const prompt = next;
      await this.attempt(prompt, pane).catch((error) => {
        if (!(error instanceof UserError)) log(error);
        this.fail(prompt, messageOf(error));
      });
    }
    this.served.delete(pane);
  }

  /** Delivers the prompt, or waits a little for something to change. */
  private async attempt(prompt: Prompt, pane: Pane): Promise<void> {
    const { text, forAgent } = prompt.saved();
    if (!prompt.pane) throw new UserError('its pane was closed');
    if (pane.state === 'exited') throw new UserError(`it exited with code ${pane.exitCode}`);
    const obstacle = await obstacleIn(pane);
    if (obstacle) {
      prompt.hold(obstacle.reason, obstacle.brief);
      return nextEvidence(pane, pane.pty && LOOK_AGAIN_MS[obstacle.brief ? 'soon' : 'later']);
    }
    if (forAgent && !pane.monitor?.actsAsAgent)
      throw new UserError('its agent has ended, and the shell would run the text');
    const typable = await typableText(pane, text);
    // This comes before the paste, so that nothing has to be waited for between the last look and Enter.
    await pane.input.beforeTurn();
    if (prompt.stage !== 'queued' || this.stopped) return;
    prompt.enter('sending');
    if (!(await this.save()) && this.onDisk.has(prompt))
      throw new UserError('the queue could not be saved, so it might have been sent twice');
    if (await deliver(pane, typable, forAgent)) {
      prompt.enter('delivered');
      this.all = this.all.filter((each) => each !== prompt);
      return this.record(prompt, '');
    }
    prompt.enter('queued');
    await this.save();
  }

  private record(prompt: Prompt, outcome: string): void {
    const { paneName: pane, text } = prompt.saved();
    const worktree = prompt.pane?.worktree?.name ?? null;
    const event = { kind: 'prompt', pane, worktree, text: outcome + summary(text) };
    this.project.host.emit('timelineEvent', this.project, event);
    prompt.pane?.recheck();
    void this.save();
  }

  private showCounts(): void {
    for (const pane of this.project.panes) {
      const failed = this.prompts(pane).filter(({ stage }) => stage === 'failed').length;
      const queued = this.prompts(pane).length - failed;
      if (queued > 0) pane.badges.set('queued', { text: `${queued} queued`, tone: 'plain' });
      else pane.badges.delete('queued');
      if (failed > 0) pane.badges.set('unsent', { text: `${failed} unsent`, tone: 'bad' });
      else pane.badges.delete('unsent');
    }
    this.project.host.changed();
  }

  private save(): Promise<boolean> {
    this.showCounts();
    return this.file.save({ prompts: this.all.map((prompt) => prompt.saved()) });
  }
}

export const queueOf = stateFor((project: Project) => new PromptQueue(project));

/** Resolves once the prompt is in the pane's queue. It is delivered when the pane shows an empty input prompt. */
export async function queuePrompt(pane: Pane, text: string, files: Attachment[] = []): Promise<Prompt> {
  const prompt = await queueOf(pane.project).add(pane, await composePrompt(pane, text, files));
  pane.project.host.emit('promptQueued', pane, text);
  return prompt;
}
