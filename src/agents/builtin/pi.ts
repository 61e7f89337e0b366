import type { AgentConfig } from '../agent-config.ts';
import { words } from '../options.ts';
import { AWS_KEYS } from './clouds.ts';

export const pi: AgentConfig = {
  enter_delay_ms: 0,
  rules: [{ state: 'working', region: 'status', pattern: '^─+ [⠁-⣿] \\S' }],
  credentials: words(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_OAUTH_TOKEN ANT_LING_API_KEY OPENAI_API_KEY
    AZURE_OPENAI_API_KEY DEEPSEEK_API_KEY NVIDIA_API_KEY GEMINI_API_KEY GROQ_API_KEY CEREBRAS_API_KEY XAI_API_KEY
    FIREWORKS_API_KEY TOGETHER_API_KEY BASETEN_API_KEY OPENROUTER_API_KEY AI_GATEWAY_API_KEY ZAI_API_KEY
    ZAI_CODING_CN_API_KEY MISTRAL_API_KEY MINIMAX_API_KEY MOONSHOT_API_KEY OPENCODE_API_KEY KIMI_API_KEY META_API_KEY
    QWEN_TOKEN_PLAN_TEAM_API_KEY QWEN_TOKEN_PLAN_TEAM_CN_API_KEY QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY
    QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY XIAOMI_API_KEY XIAOMI_TOKEN_PLAN_CN_API_KEY XIAOMI_TOKEN_PLAN_AMS_API_KEY
    XIAOMI_TOKEN_PLAN_SGP_API_KEY AWS_BEARER_TOKEN_BEDROCK`),
  settings_files: ['$PI_CODING_AGENT_DIR|.pi/agent/settings.json', '$PI_CODING_AGENT_DIR|.pi/agent/models.json'],
  // The keys of a whole cloud account go to pi only if it is set up to use that cloud.
  settings_rules: [
    { pattern: 'amazon-bedrock', credentials: AWS_KEYS },
    { pattern: 'cloudflare-(workers-ai|ai-gateway)', credentials: ['CLOUDFLARE_API_KEY'] },
    { pattern: '"apiKey"\\s*:\\s*"[${]*\\w+' },
  ],
  provider_variables: ['AZURE_OPENAI_*'],
  state_variables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],
  private_state: ['$PI_CODING_AGENT_DIR|.pi/agent'],
  sandbox_state: [
    {
      folder: '$PI_CODING_AGENT_DIR|.pi/agent',
      conversations: ['sessions'],
      logins: ['auth.json'],
      // pi runs a key that starts like this as a command.
      login_runs: '=\\s*!',
    },
  ],
  resume: { args: ['--session-id', '{id}'], start: ['--session-id', '{id}'], first: true },
  conversation: {
    from: 'prompt-time',
    folder: '$PI_CODING_AGENT_DIR|.pi/agent',
    projects: 'sessions/*',
    transcript: '*.jsonl',
    cwd: '"cwd":"((?:[^"\\\\]|\\\\.)*)"',
    id: '"id":"([^"]*)"',
    time: '"timestamp":"([^"]+)","message":\\{"role":"user"',
  },
  usage: {
    folder: '$PI_CODING_AGENT_DIR|.pi/agent',
    file: 'sessions/*/*_{id}.jsonl',
    only: { 'message.role': 'assistant' },
    reset: { type: 'compaction' },
    model: 'message.model',
    tokens: words('message.usage.input message.usage.cacheRead message.usage.cacheWrite'),
  },
  options: {
    positional_prompt: true,
    conversation: words('-c --continue -r --resume --session --session-id --fork --no-session'),
    prompt: words('-p --print'),
    jobs: words('-p --print --export --list-models install remove uninstall update list config auth mcp'),
    switches: words('-p --print -c --continue -r --resume --verbose -a --approve --offline'),
    valued: words(`--provider --model --api-key --system-prompt --append-system-prompt --mode --session --session-id
      --fork --session-dir --agent-dir -n --name --models -t --tools --exclude-tools --thinking -e --extension --skill
      --prompt-template --theme --use-theme --export --tui-mode`),
  },
};
