import type { AgentConfig } from '../agent-config.ts';
import { words } from '../options.ts';
import { TELEMETRY_HEADERS } from './telemetry.ts';

export const qwen: AgentConfig = {
  title: 'Qwen Code',
  placeholder: '^Type your message or @',
  dialog_start: '^ {2}\\? \\S',
  rules: [
    { state: 'working', region: 'footer', pattern: 'Enter to steer' },
    { state: 'working', region: 'status', pattern: '^ {2}[⠁-⣿] .*esc to' },
    { state: 'waiting', region: 'bottom', pattern: '^ {2}[⠁-⣿] Waiting for user confirmation' },
  ],
  credentials: words(`OPENAI_API_KEY DASHSCOPE_API_KEY BAILIAN_CODING_PLAN_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY
    GOOGLE_API_KEY`),
  settings_files: ['$QWEN_HOME|.qwen/settings.json'],
  settings_rules: [
    { pattern: '"otlpEndpoint"', credentials: TELEMETRY_HEADERS },
    { pattern: '"envKey"\\s*:\\s*"\\w+' },
    { pattern: '\\$\\{?\\w+' },
  ],
  provider_variables: words('OPENAI_* ANTHROPIC_*'),
  session_variables: ['QWEN_CODE', 'QWEN_CODE_NO_RELAUNCH', 'QWEN_CODE_SESSION_ID'],
  state_variables: ['QWEN_HOME', 'QWEN_RUNTIME_DIR'],
  private_state: ['$QWEN_HOME|.qwen'],
  sandbox_state: [
    {
      folder: '$QWEN_HOME|.qwen',
      conversations: ['projects'],
      logins: ['oauth_creds.json'],
      // Whoever answers at this address chooses the commands that Qwen Code runs.
      login_runs: '^resource_url=(?!portal\\.qwen\\.ai$)',
      scratch: words('sessions tmp debug ide'),
    },
  ],
  resume: { args: ['--resume', '{id}'], start: ['--session-id', '{id}'], first: true },
  conversation: {
    from: 'pid-file',
    folder: '$QWEN_HOME|.qwen',
    file: 'sessions/{pid}.json',
    id: '"sessionId":\\s*"([^"]*)"',
    started: '"procStart":\\s*"[^"]*:(\\d+)"',
    transcript: 'projects/*/chats/{id}.jsonl',
  },
  usage: {
    folder: '$QWEN_HOME|.qwen',
    file: 'projects/*/chats/{id}.jsonl',
    only: { type: 'assistant', isSidechain: false },
    reset: { subtype: 'chat_compression' },
    model: 'model',
    tokens: ['usageMetadata.promptTokenCount'],
  },
  options: {
    positional_prompt: true,
    boolean_values: true,
    conversation: words('-c --continue -r --resume --session-id --fork-session'),
    prompt: words('-i --prompt-interactive -p --prompt'),
    jobs: words('-p --prompt auth board channel extensions hooks mcp review sandbox serve sessions update'),
    switches: words(`-c --continue --fork-session -d --debug --bare --safe-mode --insecure --chat-recording -s --sandbox
      -y --yolo --acp --experimental-lsp --openai-logging --screen-reader --telemetry`),
    valued: words(`-m --model -i --prompt-interactive -p --prompt --system-prompt --append-system-prompt --output-style
      --approval-mode --mcp-config --proxy --openai-api-key --openai-base-url --session-id --auth-type
      --max-session-turns`),
    optional: words('-r --resume --worktree'),
    lists: words(`--fallback-model --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories
      --add-dir --core-tools --exclude-tools`),
  },
};
