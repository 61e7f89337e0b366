import type { AgentConfig } from '../agent-config.ts';
import { words } from '../options.ts';
import { TELEMETRY_HEADERS } from './telemetry.ts';

export const gemini: AgentConfig = {
  title: 'Gemini CLI',
  // Gemini takes an Enter within 60 ms of a paste as part of the paste.
  enter_delay_ms: 150,
  ready_on_paste_mode: true,
  placeholder: '^Type your message or @',
  rules: [
    { state: 'working', region: 'title', pattern: '^[✦⏲] ' },
    { state: 'working', region: 'status', pattern: '^ [⠁-⣿] .*\\(esc to' },
    // While Gemini initialises, it joins everything that it is sent into one message.
    { state: 'working', region: 'status', pattern: '^ {2}Queued \\(press ↑' },
    { state: 'waiting', region: 'title', pattern: '^✋' },
  ],
  credentials_when: { GEMINI_TELEMETRY_ENABLED: TELEMETRY_HEADERS },
  credentials: words(`GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_ACCESS_TOKEN
    GEMINI_CLI_CUSTOM_HEADERS`),
  settings_files: ['$GEMINI_CLI_HOME/.gemini/settings.json'],
  settings_rules: [{ pattern: '"otlpEndpoint"', credentials: TELEMETRY_HEADERS }, { pattern: '\\$\\{?\\w+' }],
  keychain_variables: { GEMINI_FORCE_FILE_STORAGE: 'true' },
  provider_variables: words(`GOOGLE_CLOUD_* GOOGLE_GENAI_USE_* GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL
    CODE_ASSIST_ENDPOINT`),
  session_variables: ['GEMINI_CLI', 'GEMINI_CLI_NO_RELAUNCH'],
  state_variables: ['GEMINI_CLI_HOME'],
  private_state: ['$GEMINI_CLI_HOME/.gemini'],
  sandbox_state: [
    {
      folder: '$GEMINI_CLI_HOME/.gemini',
      conversations: ['tmp'],
      logins: words('oauth_creds.json google_accounts.json'),
      // A login of this kind can name a program that fetches the token.
      login_runs: '^type=external_account',
      // It downloads ripgrep to the first, and keeps git directories in the second.
      scratch: words('tmp/bin history'),
    },
  ],
  resume: { args: ['--resume', '{id}'], start: ['--session-id', '{id}'], first: true },
  conversation: {
    from: 'prompt-time',
    folder: '$GEMINI_CLI_HOME/.gemini/tmp',
    project_file: '.project_root',
    transcript: 'chats/*',
    id: '"sessionId":\\s*"([^"]*)"',
    time: '"timestamp":"([^"]+)","type":"user","content":\\[\\{"text":"(?!<session_context>)',
  },
  usage: {
    folder: '$GEMINI_CLI_HOME/.gemini/tmp',
    file: '*/chats/session-*-{short_id}.jsonl',
    only: { type: 'gemini' },
    model: 'model',
    tokens: ['tokens.input'],
  },
  options: {
    positional_prompt: true,
    boolean_values: true,
    conversation: words('-r --resume --session-id --session-file'),
    prompt: words('-i --prompt-interactive --promptInteractive -p --prompt'),
    jobs: words('-p --prompt mcp extensions extension skills skill hooks hook gemma models'),
    switches: words(`-d --debug -s --sandbox -y --yolo --skip-trust --acp --experimental-acp --screen-reader
      --raw-output --accept-raw-output-risk`),
    // Each of its list options takes one argument each time that it is given.
    valued: words(`-m --model -i --prompt-interactive --promptInteractive -p --prompt --approval-mode --policy
      --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories --session-file
      --session-id -o --output-format`),
    optional: words('-r --resume -w --worktree'),
  },
};
