// Each script knows the commands, and asks `canopy completion SHELL -- WORDS` for whatever follows one.
// The answer is the line `files`, or the line `words` and then a line `WORD<tab>DESCRIPTION` for each.

import { CLI_COMMANDS } from '../../commands/index.ts';
import { shellQuote } from '../../text/words.ts';

const fishQuoted = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;

const bash = `# canopy's completions for bash. In ~/.bashrc: eval "$(canopy completion bash)"
_canopy() {
  local kind word rest
  COMPREPLY=()
  if ((COMP_CWORD == 1)) && [[ $2 != -* ]]; then
    COMPREPLY=($(compgen -W '${CLI_COMMANDS.map(({ name }) => name).join(' ')}' -- "$2"))
    return
  fi
  {
    read -r kind
    while IFS=$'\\t' read -r word rest; do
      printf -v word %q "$word"
      COMPREPLY+=("\${word//\\\\,/,}")
    done
  } < <(command canopy completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  [[ $kind != files ]] || compopt -o default 2>/dev/null
}
complete -F _canopy canopy
`;

const zsh = `#compdef canopy
# canopy's completions for zsh. In ~/.zshrc, after compinit: eval "$(canopy completion zsh)"
_canopy() {
  local -a found lines
  local line
  if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    found=(
${CLI_COMMANDS.map(({ name, help }) => `      ${shellQuote(`${name}:${help}`)}`).join('\n')}
    )
  else
    lines=("\${(@f)$(command canopy completion zsh -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
    if [[ $lines[1] == files ]]; then
      compset -P '--*='
      _files
      return
    fi
    for line in $lines[2,-1]; do found+=("\${\${\${line//:/\\\\:}%$'\\t'}/$'\\t'/:}"); done
  fi
  _describe canopy found
}
if [[ $funcstack[1] == _canopy ]]; then _canopy "$@"; else compdef _canopy canopy; fi
`;

const fish = `# canopy's completions for fish: canopy completion fish > ~/.config/fish/completions/canopy.fish
function __canopy_suggest
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -l lines (command canopy completion fish -- $before[2..] "$current" 2>/dev/null)
    if test "$lines[1]" = files
        __fish_complete_path "$current"
    else
        string join -- \\n $lines[2..]
    end
end
complete -c canopy -e
complete -c canopy -f -n 'not __fish_use_subcommand; or string match -q -- "-*" (commandline -ct)' -a '(__canopy_suggest)'
${CLI_COMMANDS.map(({ name, help }) => `complete -c canopy -f -n __fish_use_subcommand -a ${name} -d ${fishQuoted(help)}`).join('\n')}
`;

export const SCRIPTS = { bash, zsh, fish };
