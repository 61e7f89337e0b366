import type { AgentConfig } from '../agent-config.ts';
import { words } from '../options.ts';

export const cline: AgentConfig = {
  title: 'Cline',
  enter_delay_ms: 0,
  placeholder: '^(What can I do for you\\?|Ask anything)',
  dialog_start: '^ Cline (needs permission|is asking)',
  // Instances that find each other's hub daemon run their commands in it, with the environment and the rights of the
  // first. Cline has no option against that, but it runs by itself if it can neither find a hub nor announce one.
  pane_env: { CLINE_HUB_DISCOVERY_PATH: '/dev/null/hub.json' },
  credentials: ['CLINE_API_KEY'],
  state_variables: ['CLINE_DIR', 'CLINE_DATA_DIR'],
  private_state: ['$CLINE_DIR|.cline'],
  sandbox_state: [
    {
      folder: '$CLINE_DIR|.cline',
      conversations: ['data/sessions'],
      logins: ['data/settings/providers.json'],
      // A provider can be a program, and whoever answers at its address chooses the commands that Cline runs.
      login_runs: '(?i)^[^=]*(url|endpoint|host|path|command)[^=]*=',
      // The databases hold scheduled jobs, and the locks lead to a hub that runs outside.
      scratch: words('data/db data/locks data/logs data/cache'),
    },
  ],
  resume: { args: ['--id', '{id}'], first: true },
  conversation: {
    from: 'prompt-time',
    folder: '$CLINE_DIR|.cline',
    projects: 'data/sessions/*',
    project_file: '{name}.json',
    transcript: '*.messages.json',
    cwd: '"cwd":\\s*"((?:[^"\\\\]|\\\\.)*)"',
    pid: '"pid":\\s*(\\d+)',
    id: '"sessionId":\\s*"([^"]*)"',
    time: '</user_input>"\\s*\\}\\s*\\],\\s*"ts":\\s*(\\d+)',
  },
  usage: {
    folder: '$CLINE_DIR|.cline',
    file: 'data/sessions/{id}/{id}.messages.json',
    list: 'messages',
    model: 'modelInfo.id',
    tokens: ['metrics.inputTokens'],
  },
  options: {
    positional_prompt: true,
    conversation: ['--id'],
    jobs: words(`--json -z --zen --update --kanban auth config plugin skill connect mcp doctor history h hook schedule
      hub update version kanban`),
    switches: words('-p --plan --act -y --yolo --json -i --tui -z --zen --acp --worktree -v --verbose'),
    valued: words(`--auto-approve -c --cwd --compaction --id -P --provider -k --key -m --model -s --system --retries
      -t --timeout --config --data-dir --hooks-dir`),
    optional: ['--thinking'],
  },
};
