import type { CliCommand } from '../command.ts';

export const completion: CliCommand = {
  usage: 'completion <shell>',
  summary: 'Print the completion script for bash, zsh or fish',
  examples: [
    'eval "$(canopy completion bash)"',
    'eval "$(canopy completion zsh)"',
    'canopy completion fish > ~/.config/fish/completions/canopy.fish',
  ],
  // The scripts pass the words typed so far.
  takesCommandLine: true,
  noJson: true,
  async run({ args: [shell = ''], rest, misuse, program }) {
    const [{ SCRIPTS }, { commandsOf, suggest }] = await Promise.all([
      import('../completion/scripts.ts'),
      import('../completion/suggest.ts'),
    ]);
    const script = SCRIPTS.get(shell) ?? misuse(`the shells are ${[...SCRIPTS.keys()].join(', ')}.`);
    if (rest.length === 0) return { json: null, raw: script(commandsOf(program)) };
    const answer = await suggest(program, rest);
    const lines =
      answer === 'files' ? [answer] : ['words', ...answer.map(({ word, description }) => `${word}\t${description}`)];
    return { json: null, raw: `${lines.join('\n')}\n` };
  },
};
