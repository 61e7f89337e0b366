import type { AgentConfig } from '../agent-config.ts';
import { words } from '../options.ts';
import { TELEMETRY_HEADERS } from './telemetry.ts';

export const copilot: AgentConfig = {
  title: 'GitHub Copilot CLI',
  newline: '\x1b\r',
  enter_delay_ms: 0,
  rules: [
    { state: 'starting', region: 'footer', pattern: '^ *[●◉◎○] Loading' },
    { state: 'working', region: 'footer', pattern: '^ *[●◉◎○] (?!Loading)\\S' },
  ],
  credentials_when: { COPILOT_OTEL_ENABLED: TELEMETRY_HEADERS, OTEL_EXPORTER_OTLP_ENDPOINT: TELEMETRY_HEADERS },
  credentials: words(
    'COPILOT_GITHUB_TOKEN GH_TOKEN GITHUB_TOKEN COPILOT_PROVIDER_API_KEY COPILOT_PROVIDER_BEARER_TOKEN',
  ),
  pass_env: ['COPILOT_PROVIDER_*'],
  provider_variables: ['COPILOT_PROVIDER_*'],
  session_variables: ['COPILOT_CLI', 'COPILOT_AGENT_SESSION_ID'],
  state_variables: ['COPILOT_HOME', 'GH_CONFIG_DIR'],
  private_state: ['$COPILOT_HOME|.copilot'],
  sandbox_state: [
    // Its login is in config.json, beside its hooks and trusted folders, so one that is made inside stays there.
    { folder: '$COPILOT_HOME|.copilot', conversations: ['session-state'], scratch: words('*.db* logs ide pkg run') },
  ],
  resume: { args: ['--resume={id}'], start: ['--session-id', '{id}'], first: true },
  // Copilot holds a lock in the folder of each conversation that it has opened.
  conversation: { from: 'open-file', path: '/session-state/([^/]+)/inuse\\.[^/]+$', transcript: 'events.jsonl' },
  usage: {
    folder: '$COPILOT_HOME|.copilot',
    file: 'session-state/{id}/events.jsonl',
    only: { type: 'session.usage_record', 'data.usage.interactionType': 'conversation-agent' },
    reset: { type: 'session.compaction_complete' },
    model: 'data.usage.model',
    tokens: ['data.usage.inputTokens'],
    window: 'data.usage.maxPromptTokens',
  },
  options: {
    conversation: words('-r --resume --continue --session-id --connect'),
    prompt: words('-i --interactive -p --prompt --attachment'),
    jobs: words('-p --prompt'),
    switches: words('--continue -s'),
    valued: words('-i --interactive -p --prompt --attachment --session-id'),
  },
};
