// What is an agent's own: the credentials that it signs in with, and the places where it keeps its state.
export interface Belongings {
  /** Variables that sign it in. */
  keys: string[];
  /** Keys that are its own only while the variable that they are listed under is set. */
  keysWhen?: Record<string, string[]>;
  /** Variables that move its state, each to the folder it names. */
  stateVariables: string[];
  /** Folders in the home. `$VARIABLE/x` is `x` in that variable's folder, and `$VARIABLE|x` that folder or else `x`. */
  state: string[];
  /** A file that it keeps in the home itself, unless the variable names its first state folder. */
  homeFile?: { name: string; variable: string };
}

const ANTHROPIC = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];
const GOOGLE = ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_APPLICATION_CREDENTIALS'];
const AWS = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'];
const OTHER_PROVIDERS = 'OPENROUTER GOOGLE_GENERATIVE_AI AZURE GROQ XAI MISTRAL DEEPSEEK TOGETHER FIREWORKS CEREBRAS';

export const BELONGINGS = new Map<string, Belongings>(
  Object.entries({
    claude: {
      keys: [...ANTHROPIC, 'CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_FOUNDRY_API_KEY', 'AWS_BEARER_TOKEN_BEDROCK'],
      keysWhen: { CLAUDE_CODE_USE_BEDROCK: AWS, CLAUDE_CODE_USE_VERTEX: ['GOOGLE_APPLICATION_CREDENTIALS'] },
      stateVariables: ['CLAUDE_CONFIG_DIR'],
      state: ['$CLAUDE_CONFIG_DIR|.claude', '$XDG_STATE_HOME/claude'],
      homeFile: { name: '.claude.json', variable: 'CLAUDE_CONFIG_DIR' },
    },
    codex: {
      keys: ['OPENAI_API_KEY', 'CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'AZURE_OPENAI_API_KEY'],
      stateVariables: ['CODEX_HOME'],
      state: ['$CODEX_HOME|.codex'],
    },
    gemini: {
      keys: [...GOOGLE, 'GOOGLE_CLOUD_ACCESS_TOKEN'],
      stateVariables: ['GEMINI_CLI_HOME'],
      state: ['$GEMINI_CLI_HOME/.gemini'],
    },
    copilot: {
      keys: [
        'COPILOT_GITHUB_TOKEN',
        'GH_TOKEN',
        'GITHUB_TOKEN',
        'COPILOT_PROVIDER_API_KEY',
        'COPILOT_PROVIDER_BEARER_TOKEN',
      ],
      stateVariables: ['COPILOT_HOME', 'GH_CONFIG_DIR'],
      state: ['$COPILOT_HOME|.copilot'],
    },
    opencode: {
      keys: [
        ...ANTHROPIC,
        ...GOOGLE,
        ...['OPENCODE', 'OPENAI', ...OTHER_PROVIDERS.split(' ')].map((provider) => `${provider}_API_KEY`),
        'AWS_BEARER_TOKEN_BEDROCK',
      ],
      stateVariables: ['OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR'],
      state: ['CONFIG', 'DATA', 'STATE'].map((kind) => `$XDG_${kind}_HOME/opencode`),
    },
  }),
);

export const keysOf = ({ keys, keysWhen = {} }: Belongings, env: Record<string, string>): string[] => [
  ...keys,
  ...Object.entries(keysWhen).flatMap(([variable, more]) => (env[variable] ? more : [])),
];
