import { CommanderError } from 'commander';
import { codeOf, messageOf } from '../store/refusal.ts';
import { complain } from './output.ts';
import { buildProgram } from './program.ts';

// `canopy ls | head -1` is no failure.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));

const args = process.argv.slice(2);
try {
  await buildProgram().parseAsync(args.length > 0 ? args : ['attach'], { from: 'user' });
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    complain(messageOf(error));
    process.exitCode = 1;
  }
}
