// Checks for what works in the user's shell, but would not in a pane.
import { basename } from 'node:path';
import { execa } from 'execa';
import { agentCatalogue } from '../../agents/catalogue.ts';
import { gitTokenAdvice, isGitToken, withholdCredentials } from '../../panes/credentials.ts';
import type { Environment } from '../../panes/environment.ts';
import type { Config } from '../../store/config-schema.ts';
import { paths } from '../../store/paths.ts';
import type { Finding } from './system.ts';

const TIMEOUT_MS = 10_000;

const env = process.env as Environment;

/** Returns what the shell's `type` says of each name, once it has read its start-up files. */
async function describe(shell: string, flags: string, names: string[]): Promise<string> {
  const script = names.map((name) => `echo; type ${name}`).join('; ');
  // In a session of its own, an interactive shell cannot take over the terminal. It ignores SIGTERM.
  const asked = execa(shell, [flags, script], {
    env: { LC_ALL: 'C' },
    stdin: 'ignore',
    stderr: 'ignore',
    detached: true,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    reject: false,
  });
  // A daemon that the start-up files leave behind may hold the output open.
  asked.once('exit', () => setTimeout(() => asked.stdout.destroy(), 500).unref());
  return (await asked).stdout ?? '';
}

/** canopy starts an agent's program itself, so a function or alias of that name is passed over. */
export async function checkWrappers(config: Config): Promise<Finding[]> {
  const shell = env.SHELL ?? '';
  if (!/^((ba|z|da|k|fi)?sh)$/.test(basename(shell))) return [];
  const agents = [...agentCatalogue(config.agents).values()].filter(
    ({ command: [program = ''] }) => /^\w[\w.-]*$/.test(program) && program !== basename(shell),
  );
  const names = agents.map(({ command: [program = ''] }) => program);
  // Bash reads different files as a login shell.
  const modes = basename(shell) === 'fish' ? ['-ic'] : ['-ic', '-lic'];
  const answers = await Promise.all(modes.map((flags) => describe(shell, flags, names)));
  return agents.flatMap(({ name, command: [program = '', ...args] }): Finding[] => {
    const wrapped = new RegExp(`^${program} is (?:an? )?(?:\\w+ )?(function|alias)`, 'm');
    const mode = answers.findIndex((answer) => wrapped.test(answer));
    if (mode < 0) return [];
    const kind = wrapped.exec(answers[mode] ?? '')?.[1];
    const script = `${program} ${basename(shell) === 'fish' ? '$argv[2..]' : '"$@"'}`;
    const command = [shell, modes[mode], script, program, ...args].map((word) => JSON.stringify(word));
    const table = /^[\w-]+$/.test(name) ? name : JSON.stringify(name);
    return [
      {
        check: 'agents',
        status: 'warning',
        detail: `your shell wraps ${program} in ${kind === 'alias' ? 'an alias' : 'a function'}, which canopy passes over`,
        remedy: `To use it, set this in ${paths.config}:`,
        config: [`[agents.${table}]`, `command = [${command.join(', ')}]`],
      },
    ];
  });
}

/** Finds the tokens that `gh` or git signs in with, including any that a credential helper reads. */
export async function checkGitTokens(config: Config): Promise<Finding[]> {
  const helpers = await execa('git', ['config', '--get-regexp', '^credential\\..*helper$'], {
    timeout: TIMEOUT_MS,
    reject: false,
  });
  const read: string[] = helpers.stdout?.match(/(?<=\$\{?)\w+/g) ?? [];
  const { withheld } = withholdCredentials(env, config.pass_env);
  const tokens = withheld.filter((name) => isGitToken(name) || read.includes(name));
  return tokens.length > 0 ? [{ check: 'tokens', status: 'note', detail: gitTokenAdvice(tokens, paths.config) }] : [];
}
