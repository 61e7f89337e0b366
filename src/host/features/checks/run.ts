import { randomUUID } from 'node:crypto';
import { relearnBeforeFinalMasking } from '../../../panes/env-files.ts';
import type { CheckResult, OutputTail } from '../../../protocol/project-setup.ts';
import { UserError } from '../../../store/errors.ts';
import { loadProjectConfig } from '../../../store/project-config.ts';
import { checkVerdict } from '../../../text/reports.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Client } from '../../core/socket/client.ts';
import { queuePrompt } from '../prompts/index.ts';
import { isSettingUp, isTrusted, lastLines, notTrusted, runProjectCommand } from '../setup/index.ts';
import { redact } from '../timeline/index.ts';
import { checksOf, lookAtSubmodules, refreshedCheck, resultOf, setCheck } from './results.ts';

const TIMEOUT_MINUTES = 60;
const PROMPT_LINES = 80;
const PROMPT_CHARACTERS = 8000;

async function approvedCommand(worktree: Worktree, client: Client): Promise<string> {
  const { project } = worktree;
  const { config, warnings } = await loadProjectConfig(worktree.checkout);
  for (const text of warnings) client.send('notice', { text, tone: 'warning' });
  if (!config.check)
    throw new UserError(
      `There is no check command. Add one to ${worktree.checkout}/.canopy.toml, such as check = "npm test".`,
    );
  if (!(await isTrusted(project, 'check', config.check))) throw new UserError(notTrusted('check', config.check));
  if (worktree.panes.some(isSettingUp)) throw new UserError(`${worktree.name} is still being set up. Check it after.`);
  return config.check;
}

async function execute(
  worktree: Worktree,
  command: string,
  id: string,
  client: Client,
): Promise<CheckResult & OutputTail> {
  const { project, name } = worktree;
  await refreshedCheck(worktree);
  const { record: before, submodules = '' } = checksOf(worktree);
  const begun = { worktree: name, command, tree: worktree.summary.tree, submodules, at: Date.now() };
  await setCheck(worktree, { ...begun, status: 'running', exitCode: null, seconds: 0, output: '' });
  try {
    const outcome = await runProjectCommand(worktree, command, {
      id,
      env: client.env,
      timeoutMs: TIMEOUT_MINUTES * 60_000,
    });
    const { exitCode, timedOut, stopped } = outcome;
    if (stopped) throw new UserError(`The check of ${name} was stopped before it finished.`);
    const seconds = (Date.now() - begun.at) / 1000;
    const status = exitCode === 0 && !timedOut ? 'passed' : 'failed';
    const output = redact(outcome.output) + (timedOut ? `\ncanopy stopped it after ${TIMEOUT_MINUTES} minutes.` : '');
    const record = { ...begun, status, exitCode, seconds, output } as const;
    await Promise.all([worktree.refresh(), lookAtSubmodules(worktree)]);
    await setCheck(worktree, record);
    const result = resultOf(worktree, record);
    const text = checkVerdict(result);
    project.host.emit('timelineEvent', project, { kind: 'check', pane: null, worktree: name, text, exitCode });
    return { ...result, firstLine: outcome.firstLine };
  } catch (error) {
    await setCheck(worktree, before);
    throw error;
  }
}

/** One at a time in a worktree. A command that is interrupted stops its check; one from the TUI outlives a detach. */
export async function runCheck(worktree: Worktree, client: Client): Promise<CheckResult & OutputTail> {
  const command = await approvedCommand(worktree, client);
  const checks = checksOf(worktree);
  while (checks.run) await checks.run.over;
  const id = randomUUID();
  const stop = () => void stopCheck(worktree).catch(() => {});
  if (client.gone.aborted) throw new UserError('Nobody is waiting for the check any more.');
  if (!client.attached) client.gone.addEventListener('abort', stop);
  const result = execute(worktree, command, id, client).finally(() => {
    checks.run = undefined;
    client.gone.removeEventListener('abort', stop);
  });
  checks.run = { id, client, over: result.catch(() => {}) };
  return result;
}

export async function stopCheck(worktree: Worktree): Promise<void> {
  const { run } = checksOf(worktree);
  if (run) await worktree.project.host.worker.run('stopCommand', { id: run.id });
}

async function outputSoFar({ project }: Worktree, id: string): Promise<OutputTail | null> {
  const tail = await project.host.worker.run('commandOutput', { id });
  await relearnBeforeFinalMasking();
  return tail && { ...tail, output: redact(tail.output) };
}

export async function ownOutput(worktree: Worktree, client: Client): Promise<OutputTail | null> {
  const { run } = checksOf(worktree);
  return run?.client === client ? outputSoFar(worktree, run.id) : null;
}

/** The latest result, or what a running check has printed so far. */
export async function currentCheck(worktree: Worktree): Promise<CheckResult | null> {
  const result = await refreshedCheck(worktree);
  const { run } = checksOf(worktree);
  if (result?.status !== 'running' || !run) return result;
  const tail = await outputSoFar(worktree, run.id);
  return { ...result, output: tail?.output.trimEnd() ?? '', seconds: (Date.now() - result.at) / 1000 };
}

/** To `preferred` if that is an agent, else to the worktree's only one. Returns the pane that gets it. */
export async function sendFailure(worktree: Worktree, preferred: Pane | undefined): Promise<Pane> {
  const { name } = worktree;
  const result = await refreshedCheck(worktree);
  if (result?.status !== 'failed') throw new UserError(`${name} has no failed check to send.`);
  const agents = worktree.panes.filter((pane) => pane.agent && pane.state !== 'exited');
  const [pane, other] = preferred && agents.includes(preferred) ? [preferred] : agents;
  if (!pane) throw new UserError(`No agent runs in ${name}. Start one with "canopy new --in ${name} --agent AGENT".`);
  if (other) throw new UserError(`Several agents work in ${name}. Choose the pane of the one that should get it.`);
  const output = lastLines(result.output, PROMPT_LINES)
    .slice(-PROMPT_CHARACTERS)
    .replace(/[^\P{Cc}\n\t]/gu, '');
  const code = result.exitCode === null ? '' : ` with exit code ${result.exitCode}`;
  const since = result.stale ? ' Files have changed since it ran.' : '';
  await queuePrompt(
    pane,
    `The project's check failed${code}.${since} Find the cause and fix it.\n\nCommand: ${result.command}\n\nThe end of its output:\n\`\`\`\n${output}\n\`\`\``,
  );
  return pane;
}
