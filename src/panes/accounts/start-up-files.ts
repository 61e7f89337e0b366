// The shell start-up files of an account. Each reads the user's real one with the real HOME, so that whatever it loads
// is found, and then undoes what would lead out of the account.
import { join } from 'node:path';

export const BOURNE_FILES = ['.profile', '.bash_profile', '.bash_login', '.bashrc', '.kshrc'];
/** Stands in for the file that the real ones name in `ENV`, which sh and ksh go on to read. */
export const ENV_FILE = '.canopy-env';
export const CSH_FILES = ['.cshrc', '.tcshrc', '.login'];
export const ZSH_FILES = ['.zshenv', '.zprofile', '.zshrc', '.zlogin'];

const shellQuote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
const fishQuote = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;
const nushellQuote = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;

/** A regular expression for names in which `*` stands for any characters. It is safe between single quotes. */
function namesPattern(variables: string[]): string {
  const plain = variables.filter((name) => /^[\w*]+$/.test(name));
  return `^(${plain.map((name) => name.replace(/\*+/g, '[A-Za-z0-9_]*')).join('|')})$`;
}

/** A command that prints the names of the exported variables that match. */
const listExported = (variables: string[]) =>
  `awk 'BEGIN { for (name in ENVIRON) if (name ~ /${namesPattern(variables)}/) print name }'`;

export function bourneFile(real: string, realHome: string, file: string, variables: string[]): string {
  const exact = ['HOME', ...variables.filter((name) => /^\w+$/.test(name))];
  const exported = `$(command ${listExported(variables.filter((name) => name.includes('*')))} 2>/dev/null)`;
  return [
    `canopy_names="${exact.join('\n')}\n${exported}"`,
    `for canopy_name in $(echo "$canopy_names"); do eval "canopy_was_$canopy_name=\\\${$canopy_name-}"; done`,
    `HOME=${shellQuote(realHome)}`,
    ...(ZSH_FILES.includes(file) ? [`ZDOTDIR=\${canopy_zdotdir:-${shellQuote(real)}}`] : []),
    ZSH_FILES.includes(file)
      ? `[ -r "$ZDOTDIR/${file}" ] && . "$ZDOTDIR/${file}"; canopy_zdotdir=$ZDOTDIR`
      : file === ENV_FILE
        ? '[ -r "$canopy_env" ] && . "$canopy_env"'
        : `. ${shellQuote(join(real, file))}`,
    `canopy_names="$canopy_names\n${exported}"`,
    'for canopy_name in $(echo "$canopy_names"); do',
    `  eval "canopy_value=\\\${canopy_was_$canopy_name-}"`,
    '  if [ -n "$canopy_value" ]; then export "$canopy_name=$canopy_value"; else unset "$canopy_name"; fi',
    'done',
    'for canopy_name in $(echo "$canopy_names"); do unset "canopy_was_$canopy_name"; done',
    `case \${ENV-} in */${ENV_FILE}) ;; /*) canopy_env=$ENV; unset ENV; ENV=$HOME/${ENV_FILE} ;; esac`,
    'unset canopy_names canopy_name canopy_value\n',
  ].join('\n');
}

/** After an error in the real file, csh runs only the rest of the line that reads it, so the undoing is on that line. */
export function cshFile(realHome: string, file: string, variables: string[]): string {
  const exported = `\`\\${listExported(['HOME', ...variables])}\``;
  const quote = (text: string) => shellQuote(text).replaceAll('!', '\\!');
  return `set canopy_undo = ''
foreach canopy_name (${exported})
  eval 'set canopy_was_'$canopy_name' = $'$canopy_name':q'
  set canopy_undo = $canopy_undo:q'setenv '$canopy_name' $canopy_was_'$canopy_name':q;'
end
setenv HOME ${quote(realHome)}
source ${quote(join(realHome, file))}; eval unsetenv ${exported}; eval $canopy_undo:q; unset canopy_*
`;
}

/**
 * An error in the real file ends this one too. So the values to return to are noted only once, and the next file that
 * nushell reads returns to them. Without `real`, that is all that the file does.
 */
export function nushellFile(real: string | undefined, realHome: string, variables: string[]): string {
  const names = `($env | columns | where {|name| $name =~ '${namesPattern(['HOME', ...variables])}' })`;
  return `$env.canopy_was = ($env.canopy_was? | default ($env | select ...${names}))
${real ? `$env.HOME = ${nushellQuote(realHome)}\nsource ${nushellQuote(real)}` : ''}
hide-env --ignore-errors ...${names}
load-env $env.canopy_was
`;
}

export function fishFile(real: string, realHome: string, variables: string[]): string {
  const exported = `(set --names --export | string match --entire --regex '${namesPattern(['HOME', ...variables]).replace('(', '(?:')}')`;
  return `set --local canopy_names ${exported}
for canopy_name in $canopy_names
    set --global canopy_was_$canopy_name $$canopy_name
end
set --global --export HOME ${fishQuote(realHome)}
for canopy_file in ${fishQuote(real)}/conf.d/*.fish ${fishQuote(join(real, 'config.fish'))}
    test -r $canopy_file; and source $canopy_file
end
for canopy_name in $canopy_names ${exported}
    set --local canopy_was canopy_was_$canopy_name
    test "$$canopy_name" = "$$canopy_was"; and continue
    set --erase --global $canopy_name
    set --erase --universal $canopy_name
    set --query $canopy_was; and set --global --export $canopy_name $$canopy_was
end
set --erase canopy_name canopy_file canopy_was_$canopy_names
`;
}

/** The text of fish's file of universal variables, without those in `variables`. */
export function fishVariables(text: string, variables: string[]): string {
  const reserved = new RegExp(namesPattern(variables));
  return text.replace(/^SETUVAR (?:--\w+ )*(\w+):.*\n?/gm, (line, name) => (reserved.test(name) ? '' : line));
}
