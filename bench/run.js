// Measures canopy from outside, beside tmux and zellij. `--help` lists the scenarios.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option, program } from 'commander';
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
  .option('--seconds <n>', 'how long each steady load is measured', positive, 10)
  .option('--minutes <n>', 'how long the soak runs', positive, 20)
  .option('--scan-minutes <n>', 'how many minutes of scans growing-file makes', positive, 60)
  .option('--machines <n>', 'how many machines many-machines starts', positive, 10)
  .option('--files <n>', 'how many files the large repository has', positive, 50_000)
  .addHelpText(
    'after',
    `\nScenarios:\n${SCENARIOS.map(({ name, title, onlyByName }) => `${onlyByName ? '*' : ' '} ${name.padEnd(16)}${title}`).join('\n')}`,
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
    return { figures: await scenario.measure({ ...options, directory, open }) };
  } catch (error) {
    return { error };
  } finally {
    closeSessions();
  }
}

const { found, missing } = findMultiplexers(directory, options);
printHeading(found, missing);
// The first start fills caches, which no scenario should pay for. If it fails, each scenario will say why.
for (const multiplexer of found) await measure({ measure: ({ open }) => open([quiet('first')]) }, multiplexer);
let allMet = true;
for (const scenario of scenarios) {
  const results = {};
  for (const multiplexer of found.filter(({ name, onlyByName }) => scenario.only?.includes(name) ?? !onlyByName)) {
    results[multiplexer.name] = await measure(scenario, multiplexer);
  }
  if (Object.keys(results).length > 0) allMet = printScenario(scenario, results) && allMet;
}
process.exit(allMet ? 0 : 1);
