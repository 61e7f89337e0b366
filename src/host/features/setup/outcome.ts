// A set-up as a command without a terminal sees it.
import { UserError } from '../../../store/errors.ts';
import { capture } from '../../core/panes/capture.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { until } from '../../core/panes/until.ts';
import type { Client } from '../../core/socket/client.ts';
import { isSettingUp } from './begin.ts';
import { questionOf } from './question.ts';

const SHOWN_LINES = 20;

/** What the step that went wrong printed, between its own two status lines. */
function lastOutput(pane: Pane): string[] {
  const lines = capture(pane, pane.emulator.history(), { ansi: false, join: true });
  const from = lines.findLastIndex((line) => line.startsWith('▸ ')) + 1;
  const to = lines.findLastIndex((line) => line.startsWith('✗ '));
  return lines.slice(Math.max(from, to - SHOWN_LINES), Math.max(0, to)).map((line) => `  ${line}`);
}

function trouble(pane: Pane): string[] {
  const { name } = pane;
  const question = questionOf(pane);
  if (!question) return pane.launch ? [] : [`${name} was closed before it started.`];
  const skip = question.answers.includes('skip') ? `, "canopy setup ${name} --skip" starts without it` : '';
  return [
    `${name} has not started. ${question.cause}`,
    ...(question.kind === 'untrusted' ? [] : lastOutput(pane)),
    `It waits in ${pane.cwd}: "canopy setup ${name}" tries again${skip}.`,
  ];
}

/** Resolves once each pane's own program runs. Refuses if one of them needs the user first. */
export async function untilRunning(panes: Pane[], client: Client): Promise<void> {
  const settled = (pane: Pane) => !isSettingUp(pane) || questionOf(pane) !== undefined;
  await Promise.all(panes.map((pane) => until(pane, () => settled(pane), { signal: client.gone })));
  const lines = panes.flatMap(trouble);
  if (lines.length === 0) return;
  const started = panes.filter((pane) => pane.launch).map(({ name }) => name);
  throw new UserError([...lines, ...(started.length > 0 ? [`Started: ${started.join(', ')}.`] : [])].join('\n'));
}

export function answerSetup(pane: Pane, answer: 'retry' | 'skip'): void {
  const question = questionOf(pane);
  if (question) {
    const given = question.kind === 'offer' && answer === 'retry' ? 'yes' : answer;
    if (!question.answers.includes(given)) throw new UserError(`That cannot be skipped. ${question.cause}`);
    question.answer(given);
  } else if (!isSettingUp(pane)) {
    const remedy = pane.state === 'asleep' ? ` "canopy restart ${pane.name}" wakes it.` : '';
    throw new UserError(`${pane.name} is not waiting for its setup.${remedy}`);
  } else if (answer === 'skip') {
    throw new UserError(`The setup of ${pane.name} is still running. Interrupt it with C-c in its pane first.`);
  }
}
