import type { AgentConfig } from '../agent-config.ts';
import { words } from '../options.ts';
import { AWS_KEYS, AZURE_KEYS, GOOGLE_KEYS } from './clouds.ts';
import { TELEMETRY_HEADERS } from './telemetry.ts';

/** Each switch chooses a cloud. It is set in the environment, or under `env` in the settings. */
const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: AWS_KEYS,
  CLAUDE_CODE_USE_MANTLE: AWS_KEYS,
  CLAUDE_CODE_USE_ANTHROPIC_AWS: AWS_KEYS,
  CLAUDE_CODE_USE_VERTEX: GOOGLE_KEYS,
  CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: GOOGLE_KEYS,
  CLAUDE_CODE_USE_FOUNDRY: AZURE_KEYS,
};

export const claude: AgentConfig = {
  title: 'Claude Code',
  newline: '\x1b\r',
  enter_delay_ms: 0,
  rules: [
    // Answers are indented, so only the real spinner starts a line.
    { state: 'working', region: 'status', pattern: '(?u)^[·✢✳✶✻✽*] \\p{Lu}[^\\n·(]*…' },
    { state: 'working', region: 'status', pattern: '^ {2}Waiting for permission…(?![\\s\\S]*^✻)' },
    { state: 'working', region: 'footer', pattern: 'esc to int' },
    { state: 'working', region: 'title', pattern: '^[◐◑◒◓⠁-⣿] ' },
    // With a draft in the box, the dialog is drawn above it. A finished answer ends with a ✻ line.
    {
      state: 'waiting',
      region: 'status',
      pattern: '^ +(Send or clear your message|You can answer in a moment)(?![\\s\\S]*^✻)',
    },
  ],
  credentials: words(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_FOUNDRY_API_KEY
    ANTHROPIC_FOUNDRY_AUTH_TOKEN ANTHROPIC_AWS_API_KEY ANTHROPIC_IDENTITY_TOKEN ANTHROPIC_CUSTOM_HEADERS
    CLAUDE_CODE_OAUTH_REFRESH_TOKEN CLAUDE_CODE_CLIENT_KEY_PASSPHRASE AWS_BEARER_TOKEN_BEDROCK`),
  credentials_when: { ...CLOUDS, CLAUDE_CODE_ENABLE_TELEMETRY: TELEMETRY_HEADERS },
  settings_files: [
    '$CLAUDE_CONFIG_DIR|.claude/settings.json',
    '/etc/claude-code/managed-settings.json',
    '/Library/Application Support/ClaudeCode/managed-settings.json',
  ],
  settings_rules: [
    { pattern: '"CLAUDE_CODE_ENABLE_TELEMETRY"\\s*:\\s*"?(1|true)', credentials: TELEMETRY_HEADERS },
    ...Object.entries(CLOUDS).map(([name, credentials]) => ({ pattern: `"${name}"\\s*:\\s*"?(1|true)`, credentials })),
    { pattern: '"apiKeyHelper"\\s*:\\s*"(\\\\.|[^"\\\\])*' },
  ],
  keychain_variables: { CLAUDE_CONFIG_DIR: '~/.claude' },
  provider_variables: words(`ANTHROPIC_* CLAUDE_CODE_SKIP_*_AUTH CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY
    CLAUDE_CODE_API_BASE_URL`),
  session_variables: words(`CLAUDECODE CLAUDE_PID CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_SESSION_ID
    CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SSE_PORT CLAUDE_CODE_EXECPATH`),
  state_variables: ['CLAUDE_CONFIG_DIR', 'CLAUDE_SECURESTORAGE_CONFIG_DIR'],
  private_state: ['$CLAUDE_CONFIG_DIR|.claude', '$XDG_STATE_HOME/claude'],
  sandbox_state: [
    {
      folder: '$CLAUDE_CONFIG_DIR|.claude',
      conversations: words('projects file-history todos tasks plans'),
      logins: ['.credentials.json'],
      // Claude Code sources the first two in the shell that runs its commands.
      scratch: words(
        'shell-snapshots session-env sessions ide debug statsig telemetry cache paste-cache backups history.jsonl',
      ),
    },
  ],
  home_file: { name: '.claude.json', variable: 'CLAUDE_CONFIG_DIR' },
  resume: { args: ['--resume', '{id}'], start: ['--session-id', '{id}'], first: true },
  conversation: {
    from: 'pid-file',
    folder: '$CLAUDE_CONFIG_DIR|.claude',
    file: 'sessions/{pid}.json',
    id: '"sessionId":\\s*"([^"]*)"',
    started: '"procStart":\\s*"([^"]*)"',
    transcript: 'projects/*/{id}.jsonl',
  },
  usage: {
    folder: '$CLAUDE_CONFIG_DIR|.claude',
    file: 'projects/*/{id}.jsonl',
    only: { type: 'assistant', isSidechain: false },
    reset: { subtype: 'compact_boundary' },
    model: 'message.model',
    tokens: words(`message.usage.input_tokens message.usage.cache_read_input_tokens
      message.usage.cache_creation_input_tokens`),
  },
  options: {
    positional_prompt: true,
    conversation: words('-c --continue -r --resume --session-id --fork-session --from-pr --teleport'),
    prompt: words('-p --print'),
    jobs: words(`-p --print accept-program agents attach auth auto-mode doctor gateway import install logs mcp plugin
      plugins purge respawn rm setup-token stop kill ultrareview update upgrade`),
    switches: words(`-c --continue -p --print --allow-account-switch --allow-dangerously-skip-permissions
      --ax-screen-reader --bg --background --bare --brief --chrome --dangerously-skip-permissions --desktop
      --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text --ide
      --include-hook-events --include-partial-messages --replay-user-messages --restricted --safe-mode
      --strict-mcp-config --tmux --verbose`),
    valued: words(`--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file
      --effort --environment --fallback-model --input-format --json-schema --max-budget-usd --max-turns --model
      -n --name --output-format --permission-mode --permission-prompts --plugin-dir --plugin-url
      --remote-control-session-name-prefix --session-id --setting-sources --settings --system-prompt
      --system-prompt-file --system-prompt-snapshot`),
    optional: words(`--cloud -d --debug --from-pr --prompt-suggestions --remote-control -r --resume --teleport
      -w --worktree`),
    lists: words(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file
      --mcp-config --tools`),
  },
};
