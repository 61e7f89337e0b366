import type { Agent } from '../agent.ts';

export const codex: Agent = {
  name: 'codex',
  title: 'Codex',
  // Otherwise every instance runs its commands in one shared daemon, with the environment of the first.
  command: ['codex', '--no-daemon'],
  newline: '\n',
  enterDelayMs: 0,
  processNames: ['codex'],
  dialogStart: /^ {2}(Would you like to|Do you want to|Question \d+\/\d+|Folder access)/,
  rules: [
    // The box that it draws before it has booted lacks the line with the model and folder.
    { state: 'starting', region: 'footer', pattern: /^\s*\? for shortcuts$/ },
    { state: 'working', region: 'title', pattern: /^[⠁-⣿] / },
    { state: 'working', region: 'footer', pattern: /esc to int/ },
    { state: 'waiting', region: 'title', pattern: /^\[ . \] Action Required/ },
  ],
};
