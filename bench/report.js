import { availableParallelism, cpus, loadavg, release, totalmem } from 'node:os';
import { COLUMNS, ROWS } from './terminal/terminal.js';

const LABEL_WIDTH = 48;
const CELL_WIDTH = 14;

const rounded = (value) => String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
const row = (label, cells) =>
  `  ${label.padEnd(LABEL_WIDTH)}${cells.map((cell) => cell.padStart(CELL_WIDTH)).join('')}`;

export function printHeading(found, missing, runs) {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}, Linux ${release()}`);
  console.log(`Node ${process.version}; a ${COLUMNS}x${ROWS} pty; load average ${rounded(loadavg()[0])} at the start`);
  if (!process.config.variables.node_use_node_snapshot)
    console.log('This build of Node has no start-up snapshot, so each of its processes starts slowly');
  console.log(`Medians of ${runs} ${runs === 1 ? 'run' : 'runs'}`);
  for (const { name, version, note } of found) console.log(`${name} ${version}${note ? ` (${note})` : ''}`);
  for (const name of missing) console.log(`${name} is not on PATH and is left out`);
}

/** Prints the figures and a verdict on each target. Returns false if canopy missed one or could not be measured. */
export function printScenario({ name, title, figures, targets }, results) {
  const names = Object.keys(results);
  console.log(`\n${name}: ${title}\n${row('', names)}`);
  for (const [figure, [label, unit]] of Object.entries(figures)) {
    const values = names.map((one) => results[one].figures?.[figure]);
    const cells = values.map((value) => (value === undefined ? '-' : `${rounded(value)} ${unit}`.trim()));
    console.log(row(label, cells));
  }
  const verdicts = targets.map((target) => judge(target, figures, results));
  for (const { verdict, text } of verdicts) console.log(`  ${verdict.padEnd(10)}${text}`);
  for (const one of names.filter((each) => results[each].error)) {
    const { message } = results[one].error;
    // After its first line comes the screen, which is worth reading only when it is canopy's.
    console.log(`  FAILED    ${one}: ${one === 'canopy' ? message : message.split('\n')[0]}`);
  }
  return !results.canopy?.error && verdicts.every(({ verdict }) => verdict !== 'MISSED');
}

/** A target bounds one of canopy's figures: absolutely, or as a multiple of `peer`'s figure (`of`, if another). */
function judge({ figure, atMost, peer, of = figure }, figures, results) {
  const [label, unit] = figures[figure];
  const basis = [peer !== 'canopy' && peer, of !== figure && `"${figures[of][0]}"`].filter(Boolean).join(' ');
  const text = `${label}: at most ${peer ? `${atMost}x ${basis}` : `${atMost} ${unit}`.trim()}`;
  const value = results.canopy?.figures?.[figure];
  const reference = peer ? results[peer]?.figures?.[of] : 1;
  if (value === undefined || reference === undefined) return { verdict: 'unjudged', text };
  const verdict = value <= atMost * reference ? 'met' : 'MISSED';
  return { verdict, text: peer ? `${text}; is ${rounded(value / reference)}x` : text };
}
