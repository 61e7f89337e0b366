// Measures canopy from outside, beside tmux and zellij. `--help` lists the scenarios.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { median } from './measure/statistics.js';
import { findMultiplexers, MULTIPLEXERS } from './multiplexers/index.js';
import { printHeading, printScenario } from './report.js';
import { SCENARIOS } from './scenarios/index.js';
import { closeSessions, openSession } from './session.js';
import { quiet } from './workloads.js';

program
  .name('npm run bench --')
  .argument('[scenario...]', 'the scenarios to run (default: all but the long ones, marked *)')
  .option('--canopy <file>', 'measure this launcher (bin/canopy.js) instead of installing from `npm pack`')
  .option('--baseline <file>', 'the launcher of an earlier build, for large-actions to compare with')
  .addOption(new Option('--only <name...>', 'measure only these').choices(MULTIPLEXERS.map(({ name }) => name)))
  .option('--runs <n>', 'each figure is the median of this many runs; those marked 1 run once', positive, 3)
  .option('--seconds <n>', 'how long each steady load is measured', positive, 10)
  .option('--minutes <n>', 'how long the soak runs', positive, 20)
  .option('--scan-minutes <n>', 'how many minutes of scans growing-file makes', positive, 60)
  .option('--machines <n>', 'how many machines many-machines starts', positive, 10)
  .option('--files <n>', 'how many files the large repository has', positive, 50_000)
  .addHelpText(
    'after',
    `\nScenarios:\n${SCENARIOS.map(({ name, title, onlyByName, once }) => `${onlyByName ? '*' : ' '}${once ? '1' : ' '} ${name.padEnd(16)}${title}`).join('\n')}`,
  )
  .addHelpText('after', '\nExits 1 if canopy misses a target or cannot be measured.')
  .parse();

function positive(text) {
  return Number(text) > 0 ? Number(text) : program.error(`"${text}" is not a positive number.`);
}

function scenarioNamed(name) {
  return SCENARIOS.find((one) => one.name === name) ?? program.error(`No scenario is named "${name}": see --help.`);
}

if (process.platform !== 'linux') program.error('The benchmark reads CPU and memory from /proc, so it needs Linux.');
const options = program.opts();
const scenarios = program.args.length ? program.args.map(scenarioNamed) : SCENARIOS.filter((one) => !one.onlyByName);
const directory = mkdtempSync(join(tmpdir(), 'bench-'));

process.on('exit', () => {
  closeSessions();
  rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

async function measure(scenario, multiplexer) {
  const open = (panes) => openSession(multiplexer, directory, panes);
  try {
    return { figures: await scenario.measure({ ...options, directory, multiplexer, open }) };
  } catch (error) {
    return { error };
  } finally {
    closeSessions();
  }
}

/** The median of each figure, or the first failure. */
function summarise(outcomes) {
  const failed = outcomes.find(({ error }) => error);
  if (failed) return failed;
  const names = Object.keys(outcomes[0].figures).filter((name) => outcomes[0].figures[name] !== undefined);
  return {
    figures: Object.fromEntries(names.map((name) => [name, median(outcomes.map(({ figures }) => figures[name]))])),
  };
}

const { found, missing } = findMultiplexers(directory, options);
printHeading(found, missing, options.runs);
// The first start fills caches, which no scenario should pay for. If it fails, each scenario will say why.
for (const multiplexer of found) await measure({ measure: ({ open }) => open([quiet('first')]) }, multiplexer);
let allMet = true;
for (const scenario of scenarios) {
  const measured = found.filter(({ name, onlyByName }) => scenario.only?.includes(name) ?? !onlyByName);
  const outcomes = new Map(measured.map((multiplexer) => [multiplexer, []]));
  // In turns, so that a slow minute of the machine falls on all alike.
  for (let run = 0; run < (scenario.once ? 1 : options.runs); run++)
    for (const [multiplexer, own] of outcomes)
      if (!own.some(({ error }) => error)) own.push(await measure(scenario, multiplexer));
  const results = Object.fromEntries([...outcomes].map(([{ name }, own]) => [name, summarise(own)]));
  if (measured.length > 0) allMet = printScenario(scenario, results) && allMet;
}
process.exit(allMet ? 0 : 1);
