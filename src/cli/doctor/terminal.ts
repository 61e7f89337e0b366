import type { ClientSettings } from '../../protocol/requests/client.ts';
import { isLight } from '../../terminal/screen.ts';
import { InputDecoder } from '../../tui/core/input/decoder.ts';
import { Abilities } from '../../tui/core/terminal/abilities.ts';
import { PACE_REPLY } from '../../tui/core/terminal/pacer.ts';
import type { Finding } from './system.ts';

const TIMEOUT_MS = 1500;
/** These ask about the kitty keyboard and synchronized output, and end with a query that every terminal answers. */
const QUESTIONS = '\x1b[?u\x1b[?2026$p\x1b[5n';
const DEPTHS = { true: 'true colour', 256: '256 colours', 16: '16 colours', none: 'no colour' };

function queryTerminal(questions: string): Promise<string[]> {
  const replies: string[] = [];
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      process.stdin.off('data', listen).setRawMode(false).pause();
      resolve(replies);
    };
    const decoder = new InputDecoder((event) => {
      if (event.type === 'reply') replies.push(event.sequence);
      if (event.type === 'reply' && event.sequence === PACE_REPLY) finish();
    });
    const listen = (bytes: Buffer) => decoder.push(bytes);
    const timer = setTimeout(finish, TIMEOUT_MS);
    process.stdin.setRawMode(true).on('data', listen);
    // A terminal that does not know a question may print a part of it.
    process.stdout.write(`${questions}\r\x1b[K`);
  });
}

export async function checkTerminal(colours: ClientSettings['colours']): Promise<Finding[]> {
  const check = 'terminal';
  const { TERM = 'unset', TMUX } = process.env;
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    return [{ check, status: 'note', detail: 'not run in a terminal, so none was asked what it can do' }];
  if (TERM === 'dumb')
    return [
      {
        check,
        status: 'warning',
        detail: 'TERM is dumb',
        remedy: 'Open canopy in a terminal that can move its cursor.',
      },
    ];

  const abilities = new Abilities(process.env, colours);
  const replies = await queryTerminal(abilities.questions + QUESTIONS);
  for (const reply of replies) abilities.learn(reply);
  const said = (pattern: RegExp) => replies.some((reply) => pattern.test(reply));
  const { columns, rows } = process.stdout;
  const { bg } = abilities.colours;
  const facts = [
    TERM,
    `${columns}x${rows}`,
    DEPTHS[abilities.depth],
    bg !== undefined && `${isLight(bg) ? 'light' : 'dark'} background`,
    said(/^\x1b\[\?\d+u/) && 'kitty keys',
    said(/^\x1b\[\?2026;[123]\$y/) && 'synchronized output',
  ];
  const faults: [wrong: unknown, status: Finding['status'], detail: string, remedy: string][] = [
    [!abilities.utf8, 'warning', 'the locale is not UTF-8, so frames are drawn in ASCII', 'Set LANG=C.UTF-8.'],
    [columns < 80 || rows < 24, 'warning', 'the window is smaller than 80x24', 'Enlarge it.'],
    [
      !replies.includes(PACE_REPLY),
      'warning',
      'it answered no question',
      'Set "colours" in the config if they look wrong.',
    ],
    [TMUX, 'note', 'inside tmux, whose prefix is also C-b', 'Press it twice, or set prefix = "C-a" in the config.'],
  ];
  return [
    { check, status: 'ok', detail: facts.filter(Boolean).join(', ') },
    ...faults.filter(([wrong]) => wrong).map(([, status, detail, remedy]) => ({ check, status, detail, remedy })),
  ];
}
