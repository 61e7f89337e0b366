import type { Command } from '../command.ts';

// biome-ignore format: a table reads best with one option to a line
export const OTHER = [
  {
    name: 'attach',
    help: 'Open this project in the terminal, as "canopy" alone does',
    examples: ['canopy', 'ssh -t box "cd shop && canopy"'],
    noJson: true,
  },
  { name: 'detach', help: 'Leave, with everything still running', keys: ['d'], menu: 'detach', tmux: 'detach-client', keepsOverlays: true },
  { name: 'palette', help: 'Find an action, or type any command line', keys: [':'], menu: 'commands', tmux: 'command-prompt', keepsOverlays: true },
  { name: 'help', help: 'List every key; / searches them', keys: ['?'], tmux: 'list-keys', keepsOverlays: true },
  { name: 'reload-config', help: 'Read the config file again', keys: [], tmux: 'source-file', keepsOverlays: true },
  { name: 'redraw', help: 'Draw the whole screen again', keys: ['C-l'], tmux: 'refresh-client', keepsOverlays: true },
  {
    name: 'status',
    help: 'Say whether the host is running',
    description: "Say whether the host is running, with which resource profile, and how large this project's store is",
    examples: ['canopy status --json'],
    common: true,
  },
  {
    name: 'stop',
    help: "Save, end every pane's processes, and stop the host",
    options: [{ flags: '--force', help: 'stop even if state cannot be saved, or the host does not answer' }],
    examples: ['canopy stop', 'canopy stop --force'],
    common: true,
  },
  {
    name: 'restart-host',
    help: 'Replace the host with the installed version, while every pane keeps running',
    examples: ['canopy restart-host'],
  },
  {
    name: 'machine',
    help: 'Add, list or remove other machines, which are reached with ssh',
    description: 'Add, list or remove other machines. The destination is whatever ssh takes, by default the name. Adding one again upgrades it',
    args: [
      { name: 'add|ls|rm', kind: ['add', 'ls', 'rm'] },
      { name: 'name', kind: 'text', optional: true },
      { name: 'destination', kind: 'text', optional: true },
    ],
    options: [{ flags: '-y, --yes', help: 'copy this version there, and restart its host, without asking' }],
    examples: ['canopy machine add box', 'canopy machine add gpu me@gpu.example.com --yes', 'canopy machine ls'],
    common: true,
  },
  {
    name: 'forward',
    help: "Bring a remote pane's port to localhost, until interrupted",
    args: [{ name: 'pane', kind: 'text' }, { name: 'port', kind: 'count', optional: true }],
    options: [{ flags: '--local <port>', kind: 'count', help: 'the port on this machine (default: the same, or the next free one)' }],
    examples: ['canopy forward web', 'canopy forward box:web 5173 --local 8080'],
  },
  {
    name: 'bridge',
    help: "Join stdin and stdout to this machine's host. A client on another machine runs this over ssh",
    examples: ['ssh box canopy bridge'],
    noJson: true,
  },
  {
    name: 'doctor',
    help: 'Check the set-up, without starting the host or any agent',
    examples: ['canopy doctor', 'canopy doctor --json'],
    common: true,
  },
  {
    name: 'completion',
    help: 'Print the completion script for bash, zsh or fish',
    args: [{ name: 'shell', kind: ['bash', 'zsh', 'fish'] }],
    // The scripts pass the words that have been typed so far.
    takesCommandLine: true,
    examples: [
      'eval "$(canopy completion bash)"',
      'eval "$(canopy completion zsh)"',
      'canopy completion fish > ~/.config/fish/completions/canopy.fish',
    ],
    noJson: true,
  },
  { name: 'explain', help: "Show the evidence behind a pane's state", target: 'pane', examples: ['canopy explain fix'] },
  {
    name: 'record',
    help: "Write a pane's output, keys and CPU time as asciicast v2, until interrupted",
    target: 'pane',
    args: [{ name: 'file', kind: 'file' }],
    options: [{ flags: '--force', help: 'replace the file if it exists' }],
    examples: ['canopy record fix wrong-state.cast'],
  },
  {
    name: 'detect',
    help: 'Replay an asciicast, plain or gzipped, through the detector',
    args: [{ name: 'file', kind: 'file' }],
    options: [{ flags: '--agent <name>', kind: 'agent', required: true, help: 'whose rules to use; "generic" for none' }],
    examples: ['canopy detect wrong-state.cast --agent claude'],
  },
] as const satisfies Command[];
