import { CommanderError } from 'commander';
import { complain } from '../client/complain.ts';
import { codeOf, messageOf } from '../store/refusal.ts';
import { buildProgram } from './program.ts';

// `canopy ls | head -1` is no failure.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));

buildProgram()
  .parseAsync()
  .catch((error) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else {
      complain(messageOf(error));
      process.exitCode = 1;
    }
  });
