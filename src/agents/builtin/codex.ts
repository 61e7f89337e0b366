import type { AgentConfig } from '../agent-config.ts';
import { words } from '../options.ts';
import { AWS_KEYS } from './clouds.ts';
import { TELEMETRY_HEADERS } from './telemetry.ts';

export const codex: AgentConfig = {
  title: 'Codex',
  // Without this option, every instance runs its commands in one shared daemon, with the environment of the first.
  command: ['codex', '--no-daemon'],
  // One that is typed into a shell lacks the option. It keeps out of the daemon if this is set, and empty means no server.
  pane_env: { CODEX_EXEC_SERVER_URL: '' },
  enter_delay_ms: 0,
  dialog_start: '^ {2}(Would you like to|Do you want to|Question \\d+/\\d+|Folder access)',
  rules: [
    // Until Codex has booted, this is the whole footer: it lacks the line with the model and folder.
    { state: 'starting', region: 'footer', pattern: '(?<![\\s\\S])\\s*\\? for shortcuts(?![\\s\\S])' },
    { state: 'working', region: 'title', pattern: '^[⠁-⣿] ' },
    { state: 'working', region: 'footer', pattern: 'esc to int' },
    { state: 'waiting', region: 'title', pattern: '^\\[ . \\] Action Required' },
  ],
  credentials: words('OPENAI_API_KEY CODEX_API_KEY CODEX_ACCESS_TOKEN AZURE_OPENAI_API_KEY'),
  settings_files: ['$CODEX_HOME|.codex/config.toml', '/etc/codex/config.toml'],
  settings_rules: [
    { pattern: '\\botel[.\\]]', credentials: TELEMETRY_HEADERS },
    { pattern: 'model_provider\\s*=\\s*["\']?amazon-bedrock', credentials: [...AWS_KEYS, 'AWS_BEARER_TOKEN_BEDROCK'] },
    { pattern: '\\b(env_key|bearer_token_env_var)\\s*=\\s*["\']?\\w+' },
    { pattern: '\\benv_http_headers(\\s*=\\s*\\{[^}]*|\\][^[]*|\\..*)' },
  ],
  provider_variables: ['OPENAI_*', 'AZURE_OPENAI_*'],
  session_variables: words(`CODEX_THREAD_ID CODEX_SESSION_ID CODEX_CI CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED
    CODEX_MANAGED_BY_NPM CODEX_MANAGED_BY_BUN`),
  state_variables: ['CODEX_HOME'],
  private_state: ['$CODEX_HOME|.codex'],
  sandbox_state: [
    {
      folder: '$CODEX_HOME|.codex',
      conversations: words('sessions archived_sessions'),
      logins: ['auth.json'],
      scratch: words('*.sqlite* sqlite shell_snapshots log tmp .tmp cache history.jsonl app-server-*'),
    },
  ],
  resume: { args: ['resume', '{id}'], first: true },
  conversation: {
    from: 'open-file',
    path: '/rollout-[^/]*([\\da-f-]{36})\\.jsonl$',
    // Codex also holds the transcripts of its sub-agents open. Their source is an object.
    ignore: '"source":\\s*\\{',
  },
  usage: {
    folder: '$CODEX_HOME|.codex',
    file: 'sessions/*/*/*/rollout-*{id}.jsonl',
    model: 'payload.model',
    tokens: ['payload.info.last_token_usage.input_tokens'],
    window: 'payload.info.model_context_window',
  },
  options: {
    positional_prompt: true,
    conversation: words('resume fork --last --all --include-non-interactive'),
    prompt: words('-i --image'),
    jobs: words(`agents exec e review login logout mcp plugin app-server remote-control completion update doctor
      sandbox debug apply queue archive delete unarchive exec-server features help`),
    switches: words(`--last --all --include-non-interactive --strict-config --cloud --oss --approve-for-me --yolo
      --full-auto --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --worktree --search`),
    valued: words(`-c --config --enable --disable --remote --remote-auth-token-env --env -m --model --local-provider
      -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval`),
    lists: words('-i --image'),
  },
};
