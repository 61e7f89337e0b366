import type { AgentConfig } from '../agent-config.ts';
import { words } from '../options.ts';
import { AWS_KEYS, AZURE_KEYS } from './clouds.ts';
import { TELEMETRY_HEADERS } from './telemetry.ts';

export const opencode: AgentConfig = {
  enter_delay_ms: 0,
  placeholder: '^Ask anything(…|\\.\\.\\.)',
  rules: [
    { state: 'working', region: 'footer', pattern: '^ *[■⬝]' },
    { state: 'waiting', region: 'bottom', pattern: '^ *┃ +△ (Permission required|Always allow|Reject permission)' },
  ],
  credentials:
    words(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_APPLICATION_CREDENTIALS
    OPENCODE_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY GOOGLE_GENERATIVE_AI_API_KEY AZURE_API_KEY GROQ_API_KEY
    XAI_API_KEY MISTRAL_API_KEY DEEPSEEK_API_KEY TOGETHER_API_KEY FIREWORKS_API_KEY CEREBRAS_API_KEY
    AWS_BEARER_TOKEN_BEDROCK AZURE_COGNITIVE_SERVICES_API_KEY AI_GATEWAY_API_KEY AICORE_SERVICE_KEY CF_AIG_TOKEN
    HELICONE_API_KEY OPENCODE_CONFIG_CONTENT`),
  credentials_when: {
    OTEL_EXPORTER_OTLP_ENDPOINT: TELEMETRY_HEADERS,
    CLOUDFLARE_GATEWAY_ID: ['CLOUDFLARE_API_TOKEN'],
    AZURE_RESOURCE_NAME: AZURE_KEYS,
  },
  // AWS keys alone set opencode up for Bedrock: it has no switch for that.
  pass_env: AWS_KEYS,
  settings_files: [
    '$XDG_CONFIG_HOME/opencode/opencode.json',
    '$XDG_CONFIG_HOME/opencode/opencode.jsonc',
    '$XDG_CONFIG_HOME/opencode/config.json',
    '$OPENCODE_CONFIG',
    '$OPENCODE_CONFIG_DIR|.opencode/opencode.json',
  ],
  settings_rules: [{ pattern: '\\{env:\\w+' }],
  provider_variables: words('ANTHROPIC_* OPENAI_*'),
  session_variables: ['OPENCODE', 'OPENCODE_PID'],
  state_variables: ['OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR'],
  private_state: ['$XDG_CONFIG_HOME/opencode', '$XDG_DATA_HOME/opencode', '$XDG_STATE_HOME/opencode'],
  sandbox_state: [
    {
      folder: '$XDG_DATA_HOME/opencode',
      conversations: words('log plans tool-output'),
      // It also has a project's start command, and accounts whose servers supply config.
      database: { name: 'opencode.db', variable: 'OPENCODE_DB' },
      logins: words('auth.json mcp-auth.json'),
      // Such a login names a server from which opencode takes its config.
      login_runs: '^type=wellknown$',
      // It runs language servers from the first, and git in the others.
      scratch: words('bin snapshot worktree repos'),
    },
  ],
  resume: { args: ['--session', '{id}'], first: true },
  conversation: {
    from: 'shared-log',
    path: '/opencode/log/[^/]+\\.log$',
    run: '^timestamp=\\S+ level=\\S+ run=(\\S+) ',
    id: ' message=(?:loop|"exiting loop") session\\.id=(\\w+)',
    // A conversation with a parent is a sub-agent's.
    ignore: ' message=created id=(\\w+) .* parentID=ses_',
  },
  usage: {
    folder: '$XDG_DATA_HOME/opencode',
    file: 'opencode.db',
    file_variable: 'OPENCODE_DB',
    query: 'SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC',
    only: { role: 'assistant' },
    reset: { summary: true },
    model: 'modelID',
    tokens: words('tokens.input tokens.cache.read tokens.cache.write'),
  },
  options: {
    conversation: words('-c --continue -s --session --fork'),
    prompt: words('--prompt'),
    jobs: words('run'),
    switches: words('-c --continue --fork'),
    valued: words('-s --session --prompt'),
  },
};
