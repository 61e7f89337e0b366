// A worktree's set-up, step by step, in the pane that waits for it.

import { withoutOthersKeys } from '../../../panes/accounts/environment.ts';
import type { Environment } from '../../../panes/environment.ts';
import { withSshAgentLink } from '../../../panes/ssh-agent.ts';
import { messageOf } from '../../../store/errors.ts';
import { loadProjectConfig } from '../../../store/project-config.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { duration, someOf } from '../../../text/words.ts';
import type { RemainingSteps } from '../../../worktree/lifecycle/remaining.ts';
import { prepareProjectCommand } from '../../core/panes/launch.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { includePatterns, planCommand, type SetupOrder } from './plan.ts';
import { progressOf, type SetupUnderWay } from './progress.ts';
import { askInPane, showStep } from './question.ts';
import { ALREADY_RUNNING, type PaneCommand, runInPane } from './run-in-pane.ts';
import { decide, notTrusted, STRANGERS_CODE } from './trust.ts';

const MAX_NAMED_FILES = 4;

type Progress = 'done' | 'skip' | 'retry' | 'abandoned';

const some = (paths: string[]): string => someOf(paths, MAX_NAMED_FILES);

export class SetupRun {
  constructor(
    private readonly pane: Pane,
    private readonly worktree: Worktree,
    private readonly order: SetupOrder,
    private readonly underWay: SetupUnderWay,
  ) {}

  async run(start: () => Promise<unknown>): Promise<void> {
    const { pane, worktree } = this;
    if (worktree.stranger) await this.askAboutStranger();
    if (!worktree.stranger) {
      const steps = [this.fillSubmodules, this.copyHooks, this.copyFiles, this.runHook, this.runCommand];
      for (const attempt of steps.slice(this.underWay.steps)) {
        if (!(await this.step(attempt.bind(this)))) return;
        this.note({ steps: this.underWay.steps + 1 });
      }
      markSetUp(worktree);
    }
    await this.step(async () => {
      await start();
      if (this.pane.closed) pane.detachProcess();
      return 'done';
    }, false);
  }

  private async askAboutStranger(): Promise<void> {
    const { pane, worktree, order } = this;
    const cause = `${STRANGERS_CODE} Set it up? That copies your ignored files there, and lets the project's commands run its code as you.`;
    showStep(pane, 'asks', cause);
    const brief = "Set up a stranger's code?";
    if ((await askInPane(pane, { kind: 'offer', brief, cause, answers: ['yes', 'skip'], usual: 'skip' })) !== 'yes')
      return;
    acceptStranger(worktree);
    order.setup = true;
    const remaining = await remainingIn(worktree, order, this.underWay.hasWork).catch(() => undefined);
    this.note({ remaining, order: { ...this.underWay.order, setup: true } });
  }

  private get remaining(): RemainingSteps | undefined {
    return this.underWay.remaining;
  }

  private note(progress: Partial<SetupUnderWay>): void {
    progressOf(this.pane).run = Object.assign(this.underWay, progress);
  }

  /** Tries until it is done or skipped. Returns whether to go on. */
  private async step(attempt: () => Promise<Progress>, skippable = true): Promise<boolean> {
    while (!this.pane.closed) {
      const { failure } = this.underWay;
      const outcome = failure === undefined ? attempt() : this.askAbout(failure, skippable);
      const progress = await outcome.catch((error) => this.failed(messageOf(error), skippable));
      if (progress === 'skip') this.report('skipped', 'Skipped');
      if (progress !== 'retry') return progress !== 'abandoned';
    }
    return false;
  }

  private async failed(cause: string, skippable = true): Promise<Progress> {
    if (this.pane.closed) return 'abandoned';
    this.report('failed', cause);
    return this.askAbout(cause, skippable);
  }

  private async askAbout(cause: string, skippable: boolean): Promise<Progress> {
    this.note({ failure: cause, hookCommands: 0 });
    const answers: ('retry' | 'skip')[] = skippable ? ['retry', 'skip'] : ['retry'];
    const answer = await askInPane(this.pane, { kind: 'failed', brief: 'Setup failed', cause, answers });
    this.note({ failure: undefined });
    return answer ?? 'abandoned';
  }

  private report(status: 'done' | 'failed' | 'skipped', text: string): void {
    const { project, name } = this.pane;
    showStep(this.pane, status, text);
    project.host.emit('timelineEvent', project, { kind: 'setup', pane: name, worktree: this.worktree.name, text });
  }

  private async fillSubmodules(): Promise<Progress> {
    if (!this.remaining?.submodules) return 'done';
    const { project, where } = this.worktree;
    showStep(this.pane, 'running', 'Checking out submodules');
    const filled = await project.git('fillSubmodules', { ...where, env: this.order.env });
    if (this.pane.closed) return 'abandoned';
    this.report('done', filled.length > 0 ? `Checked out ${some(filled)}` : 'No submodule to check out');
    return 'done';
  }

  private async copyHooks(): Promise<Progress> {
    const folder = this.remaining?.hooksFolder;
    if (folder) await this.worktree.project.git('copyHooks', { ...this.worktree.where, folder });
    return 'done';
  }

  private async runHook(): Promise<Progress> {
    const { pane, worktree } = this;
    const args = this.remaining?.postCheckout;
    // A hook runs with the user's credentials, so not once an agent may have edited what it calls.
    if (!args || worktree.pendingSetup !== 'fresh') return 'done';
    const { project, where } = worktree;
    const env = await this.usersEnvironment();
    const { stall_seconds: stallSeconds } = (await loadProjectConfig(worktree.checkout)).config;
    const { commands } = await project.git('hookCommands', {
      ...where,
      env,
      event: 'post-checkout',
      args,
      scratch: '',
    });
    if (!pane.hasAdoptedStep) showStep(pane, 'running', 'Running the post-checkout hook');
    for (const command of commands.slice(this.underWay.hookCommands)) {
      if (pane.closed) return 'abandoned';
      const outcome = await runInPane(pane, command, stallSeconds);
      if (typeof outcome === 'string') return outcome;
      if (outcome !== 0) return this.failed(`The post-checkout hook failed with exit code ${outcome}.`);
      this.note({ hookCommands: this.underWay.hookCommands + 1 });
    }
    this.report('done', 'Ran the post-checkout hook');
    return 'done';
  }

  private usersEnvironment(): Promise<Environment> {
    const { program, project } = this.pane;
    return withSshAgentLink(withoutOthersKeys(this.order.env, program, project.host.agents));
  }

  private async copyFiles(): Promise<Progress> {
    const { project, path } = this.worktree;
    const patterns = await includePatterns(this.worktree);
    if (patterns.length === 0) return 'done';
    showStep(this.pane, 'running', 'Copying what .worktreeinclude lists');
    const { copied, notIgnored } = await project.git('copyIncluded', { root: project.root, path, patterns });
    if (this.pane.closed) return 'abandoned';
    if (notIgnored.length > 0)
      showStep(this.pane, 'skipped', `Not copied, as git would commit them here: ${some(notIgnored)}`);
    this.report('done', copied.length > 0 ? `Copied ${some(copied)}` : 'Nothing to copy');
    return 'done';
  }

  /** Planned anew for each attempt, as the remedy may have been to edit or approve the command. */
  private async runCommand(): Promise<Progress> {
    if (this.pane.hasAdoptedStep) return this.awaitCommand(ALREADY_RUNNING);
    const plan = await planCommand(this.worktree, this.order, this.underWay.hasWork);
    if (this.pane.closed) return 'abandoned';
    if (plan.kind === 'untrusted') return this.awaitTrust(plan.command);
    if (plan.kind === 'none' || plan.kind === 'mention') return 'done';
    if (plan.kind === 'offer') return this.offer(plan);
    const { pane, worktree } = this;
    const { client, env } = this.order;
    const launch =
      worktree.pendingSetup === 'fresh'
        ? {
            file: '/bin/sh',
            args: ['-c', plan.command],
            env: await this.usersEnvironment(),
          }
        : await prepareProjectCommand(worktree, plan.command, env, pane.program);
    if (this.pane.closed) return 'abandoned';
    if (!client?.attached) client?.send('notice', { text: `Setting up ${pane.name}: ${plan.command}`, tone: 'plain' });
    showStep(pane, 'running', `Setup: ${plan.command}`);
    this.note({ command: { startedAt: Date.now(), stallSeconds: plan.stallSeconds } });
    return this.awaitCommand(launch);
  }

  private async awaitCommand(launch: PaneCommand): Promise<Progress> {
    const { startedAt = Date.now(), stallSeconds = 0 } = this.underWay.command ?? {};
    const outcome = await runInPane(this.pane, launch, stallSeconds);
    if (typeof outcome === 'string') return outcome;
    if (outcome !== 0) return this.failed(`The setup failed with exit code ${outcome}.`);
    this.report('done', `Setup finished in ${duration((Date.now() - startedAt) / 1000)}`);
    return 'done';
  }

  /** No key in the pane approves: that takes the dialog or the command, which show everything that is approved. */
  private async awaitTrust(command: string): Promise<Progress> {
    const { prefix, keys } = this.pane.project.host.config;
    const key = keys.trust ? (keys.trust[0] ?? ': trust') : 'T';
    const advice = `${prefix} ${key} or "canopy trust" reviews and approves it.`;
    showStep(this.pane, 'asks', `This repository's setup command is not approved:\n${command}\n${advice}`);
    const answer = await askInPane(this.pane, {
      kind: 'untrusted',
      brief: 'Approve the setup?',
      cause: notTrusted('setup', command),
      answers: ['retry', 'skip'],
    });
    return answer ?? 'abandoned';
  }

  /** Once accepted it is planned again, so a yes here never stands in for an approval. */
  private async offer({ lockfiles, command }: { lockfiles?: string; command: string }): Promise<Progress> {
    const question = lockfiles
      ? `No setup is configured. For ${lockfiles}, run this first?`
      : 'This worktree has work in it, and may lack its dependencies. Run the setup again?';
    const cause = `${question}\n${command}`;
    showStep(this.pane, 'asks', cause);
    const answer = await askInPane(this.pane, {
      kind: 'offer',
      brief: `Run ${command}?`,
      cause,
      answers: lockfiles ? ['yes', 'skip', 'always', 'never'] : ['yes', 'skip'],
      usual: 'skip',
    });
    if (answer === 'always' || answer === 'never') await decide(this.pane.project, { install: answer });
    if (answer !== 'yes' && answer !== 'always') return answer ? 'skip' : 'abandoned';
    this.order.setup = true;
    this.note({ order: { ...this.underWay.order, setup: true } });
    return 'retry';
  }
}

export function acceptStranger(worktree: Worktree): void {
  worktree.stranger = false;
  worktree.project.changed();
}

export function markSetUp(worktree: Worktree): void {
  worktree.pendingSetup = undefined;
  worktree.project.changed();
}

/** Names each hook that is left out for want of trust. A worktree that has work in it is not checked out again. */
export async function remainingIn(
  { project, where }: Worktree,
  order: SetupOrder,
  hasWork: boolean,
): Promise<RemainingSteps> {
  const steps = await project.gitAtOnce('remainingSteps', { ...where, env: order.env });
  if (hasWork || order.setup === false)
    return { ...steps, submodules: steps.submodules && !hasWork, postCheckout: null };
  for (const hook of steps.untrusted) {
    const text = `The post-checkout hook was not run: ${visibleText(hook)}. "canopy trust" shows it and allows it.`;
    order.client?.send('notice', { text, tone: 'warning' });
  }
  return steps;
}
