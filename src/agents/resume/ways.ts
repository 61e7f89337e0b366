import { programName } from '../recognise.ts';
import type { Grammar } from './arguments.ts';

/** An id becomes an argument, so it must not look like an option. */
export const CONVERSATION_ID = /^\w[\w.:-]*$/;

/** How an agent takes up a conversation again. `{id}` stands for the conversation's id. */
export interface ResumeWay {
  args: string[];
  /** Arguments that start a conversation with an id of canopy's choosing. */
  start?: string[] | undefined;
  /** Known for the built-in agents only. */
  grammar?: Grammar;
}

const WITH_ID = ['--session-id', '{id}'];

const words = (text: string) => text.trim().split(/\s+/);

export const RESUME_WAYS = new Map<string, ResumeWay>(
  Object.entries({
    claude: {
      args: ['--resume', '{id}'],
      start: WITH_ID,
      grammar: {
        plainIsPrompt: true,
        choosers: words('-c --continue -r --resume --session-id --fork-session --from-pr --teleport'),
        prompts: words('-p --print'),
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
    },
    codex: {
      args: ['resume', '{id}'],
      grammar: {
        plainIsPrompt: true,
        choosers: words('resume fork --last --all --include-non-interactive'),
        prompts: words('-i --image'),
        jobs: words(`agents exec e review login logout mcp plugin app-server remote-control completion update doctor
          sandbox debug apply queue archive delete unarchive exec-server features help`),
        switches: words(`--last --all --include-non-interactive --strict-config --cloud --oss --approve-for-me --yolo
          --full-auto --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --worktree --search`),
        valued: words(`-c --config --enable --disable --remote --remote-auth-token-env --env -m --model --local-provider
          -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval`),
        lists: words('-i --image'),
      },
    },
    gemini: {
      args: ['--resume', '{id}'],
      start: WITH_ID,
      grammar: {
        plainIsPrompt: true,
        spellsBooleans: true,
        choosers: words('-r --resume --session-id --session-file'),
        prompts: words('-i --prompt-interactive --promptInteractive -p --prompt'),
        jobs: words('-p --prompt mcp extensions extension skills skill hooks hook gemma models'),
        switches: words(`-d --debug -s --sandbox -y --yolo --skip-trust --acp --experimental-acp --screen-reader
          --raw-output --accept-raw-output-risk`),
        // Its lists take one argument each time that they are given.
        valued: words(`-m --model -i --prompt-interactive --promptInteractive -p --prompt --approval-mode --policy
          --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories --session-file
          --session-id -o --output-format`),
        optional: words('-r --resume -w --worktree'),
      },
    },
    copilot: {
      args: ['--resume={id}'],
      start: WITH_ID,
      grammar: {
        choosers: words('-r --resume --continue --session-id --connect'),
        prompts: words('-i --interactive -p --prompt --attachment'),
        jobs: words('-p --prompt'),
        switches: words('--continue -s'),
        valued: words('-i --interactive -p --prompt --attachment --session-id'),
      },
    },
    opencode: {
      args: ['--session', '{id}'],
      grammar: {
        choosers: words('-c --continue -s --session --fork'),
        prompts: words('--prompt'),
        jobs: words('run'),
        switches: words('-c --continue --fork'),
        valued: words('-s --session --prompt'),
      },
    },
  }),
);

/** The built-in agent that an agent is, by its name or by the program that it runs. */
export const builtinBehind = ({ name, command }: { name: string; command: string[] }): string | undefined =>
  [name, programName(command)].find((each) => RESUME_WAYS.has(each));

export const withId = (args: string[], id: string): string[] => args.map((arg) => arg.replaceAll('{id}', id));
