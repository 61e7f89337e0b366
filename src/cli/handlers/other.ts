import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { complain } from '../../client/complain.ts';
import type { Explanation } from '../../detect/detector.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import type { Handlers } from '../handler.ts';
import { styledState, table } from '../output.ts';
import { status, stop } from './host.ts';

const ago = (ms: number | null) => (ms === null ? 'never' : `${(ms / 1000).toFixed(1)} s ago`);

function evidenceRows(evidence: Explanation): string[][] {
  const { agent, foreground, input, inputDoubt, dialog, report, regions, rules, msSince, cpu } = evidence;
  const labelled = (label: string, lines: string[]) => lines.map((line, index) => [index === 0 ? label : '', line]);
  return [
    ['agent', agent ?? 'none'],
    ...labelled('foreground', foreground ? [`${foreground.argv.join(' ')} (${foreground.pid})`] : []),
    ['input prompt', inputDoubt ? `${input}: ${inputDoubt}` : input],
    ['dialog', dialog ? `${dialog.text}${dialog.cutOff ? ' (partly off screen)' : ''}` : 'none'],
    ['own report', report ? `${report.state}, ${ago(report.msAgo)}` : 'none'],
    ['new text', `${ago(msSince.newText)}; other than an echo, ${ago(msSince.unprovokedText)}`],
    ['keys', `${ago(msSince.key)}; Enter ${ago(msSince.enter)}; Esc or Ctrl+C ${ago(msSince.interrupt)}`],
    ['CPU', `${cpu.percent}%, ${cpu.busy ? 'busy' : 'quiet'}, sampled ${ago(cpu.msAgo)}`],
    ...labelled(
      'rules',
      rules.map(({ matches, state, region, pattern }) => `[${matches ? 'x' : ' '}] ${state}: ${region} /${pattern}/`),
    ),
    ...Object.entries(regions ?? {}).flatMap(([name, text]) => labelled(name, text ? text.split('\n') : [])),
  ];
}

function openRecording(file: string, overwrite: boolean): number {
  try {
    if (overwrite || !statSync(file, { throwIfNoEntry: false })?.size) return openSync(file, 'w', 0o600);
  } catch (error) {
    throw new UserError(`Cannot write ${file} (${messageOf(error)}). Choose another place.`);
  }
  throw new UserError(`${file} exists. Choose another name, or add --force to replace it.`);
}

export const handlers: Handlers<'Other'> = {
  status,
  stop,
  attach: async () => void (await import('../../tui/start/main.ts')),
  doctor: async () => (await import('../doctor/examine.ts')).examine(),

  async completion({ args: [shell], rest }) {
    if (rest.length === 0) return { json: null, raw: SCRIPTS[shell] };
    const answer = await (await import('../completion/suggest.ts')).suggest(rest);
    const lines =
      answer === 'files' ? [answer] : ['words', ...answer.map(({ word, description }) => `${word}\t${description}`)];
    return { json: null, raw: `${lines.join('\n')}\n` };
  },

  async explain({ target: pane, request }) {
    const evidence = (await request('pane.explain', { pane })) as Explanation & { pane: string };
    const verdict = [`${evidence.pane} is `, styledState(evidence.state), `: ${evidence.reason}.`];
    return { json: evidence, lines: [verdict, ...(evidence.cpu ? await table([], evidenceRows(evidence)) : [])] };
  },

  async record({ target: pane, args: [file], options: { force = false }, connect }) {
    const host = await connect();
    await host.request('record.start', { pane });
    const descriptor = openRecording(file, force);
    let interrupted = false;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.once(signal, () => {
        interrupted = true;
        host.close();
      });
    }
    if (process.stderr.isTTY) complain(`Recording ${pane}, with what is typed into it. Ctrl+C ends the recording.`);
    const read = () => host.request('record.read', {});
    try {
      for (let lines = await read(); lines !== null; lines = await read()) writeFileSync(descriptor, lines);
    } catch (error) {
      if (!interrupted) throw error;
    } finally {
      closeSync(descriptor);
    }
    return { json: { file }, lines: [`Wrote ${file}. "canopy detect" replays it.`] };
  },

  async detect({ args: [file], options: { agent } }) {
    const changes = await (await import('../replay-file.ts')).replayFile(file, agent);
    const rows = changes.map(({ at, state, reason }) => [`${at.toFixed(2)} s`.padStart(9), styledState(state), reason]);
    return { json: changes, lines: await table([], rows) };
  },
};
