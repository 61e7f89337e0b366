import type { Agent } from '../agent.ts';

export const claude: Agent = {
  name: 'claude',
  title: 'Claude Code',
  command: ['claude'],
  newline: '\x1b\r',
  enterDelayMs: 0,
  processNames: ['claude'],
  rules: [
    // Answers are indented, so only the real spinner starts a line.
    { state: 'working', region: 'status', pattern: /^[·✢✳✶✻✽*] \p{Lu}[^\n·(]*…/mu },
    { state: 'working', region: 'status', pattern: /^ {2}Waiting for permission…(?![\s\S]*^✻)/m },
    { state: 'working', region: 'footer', pattern: /esc to int/ },
    { state: 'working', region: 'title', pattern: /^[◐◑◒◓⠁-⣿] / },
    // With a draft in the box, the dialog is drawn above it. A finished answer ends with a ✻ line.
    {
      state: 'waiting',
      region: 'status',
      pattern: /^ +(Send or clear your message|You can answer in a moment)(?![\s\S]*^✻)/m,
    },
  ],
};
