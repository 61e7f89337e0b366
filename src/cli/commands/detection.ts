import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { complain } from '../../client/complain.ts';
import type { Explanation } from '../../detect/explanation.ts';
import { messageOf, Refusal } from '../../store/refusal.ts';
import { type CliCommand, option } from '../command.ts';
import { table } from '../output.ts';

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

const explain: CliCommand = {
  usage: 'explain <pane>',
  summary: "Show the evidence behind a pane's state",
  examples: ['canopy explain fix'],
  async run({ args: [pane = ''], host }) {
    const evidence = (await (await host()).request('pane.explain', { pane })) as Explanation & { pane: string };
    const verdict = `${evidence.pane} is ${evidence.state}: ${evidence.reason}.`;
    return { json: evidence, lines: [verdict, ...(evidence.cpu ? await table(evidenceRows(evidence)) : [])] };
  },
};

function openRecording(file: string, overwrite: boolean): number {
  try {
    if (overwrite || !statSync(file, { throwIfNoEntry: false })?.size) return openSync(file, 'w', 0o600);
  } catch (error) {
    throw new Refusal(`Cannot write ${file} (${messageOf(error)}). Choose another place.`);
  }
  throw new Refusal(`${file} exists. Choose another name, or add --force to replace it.`);
}

const record: CliCommand<{ force?: true }> = {
  usage: 'record <pane> <file>',
  summary: "Write a pane's output, keys and CPU time as asciicast v2, until interrupted",
  options: [option('--force', 'replace the file if it exists')],
  examples: ['canopy record fix wrong-state.cast'],
  async run({ args: [pane = '', file = ''], options: { force = false }, host }) {
    const connection = await host();
    await connection.request('record.start', { pane });
    const descriptor = openRecording(file, force);
    let interrupted = false;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.once(signal, () => {
        interrupted = true;
        connection.close();
      });
    }
    if (process.stderr.isTTY) complain(`Recording ${pane}, with what is typed into it. Ctrl+C ends the recording.`);
    const read = () => connection.request('record.read', {});
    try {
      for (let lines = await read(); lines !== null; lines = await read()) writeFileSync(descriptor, lines);
    } catch (error) {
      if (!interrupted) throw error;
    } finally {
      closeSync(descriptor);
    }
    return { json: { file }, lines: [`Wrote ${file}. "canopy detect" replays it.`] };
  },
};

const detect: CliCommand<{ agent: string }> = {
  usage: 'detect <file>',
  summary: 'Replay an asciicast, plain or gzipped, through the detector',
  options: [option('--agent <name>', 'whose rules to use; "generic" for none').makeOptionMandatory()],
  examples: ['canopy detect wrong-state.cast --agent claude'],
  async run({ args: [file = ''], options: { agent: name } }) {
    const changes = await (await import('../replay-file.ts')).replayFile(file, name);
    const rows = changes.map(({ at, state, reason }) => [`${at.toFixed(2)} s`.padStart(9), state, reason]);
    return { json: changes, lines: await table(rows) };
  },
};

export const detectionCommands: CliCommand[] = [explain, record, detect];
