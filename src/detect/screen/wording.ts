// The words and signs that terminal programs have in common. None of them belongs to one agent.

/** Points at the selected option of a menu. */
export const SELECTOR = /^(\s*)[❯›>●◉▶▸►➤➜→](?: +(?=\S)|(?=\d[.)]))/;
/** An arrow or a chevron of any style. Unlike a bullet, it points at something. */
export const POINTER = /^[>›»❭-❱→⇒▶-▻➔-➾]/;
export const NUMBERED = /^\s*(?:[❯›>●◉▶▸►➤➜→○↑↓] *)?[[(]?\d{1,2}[.)\]] +(?=\S)/;
export const CONSENT_WORD =
  /^(yes|no|allow|deny|approve|reject|accept|decline|cancel|always|don't|trust|skip|abort)\b/i;

/** Keys for making a choice. "Enter to send" and "esc to cancel" are not among them: input boxes show those. */
export const CHOICE_KEYS =
  /\b(enter|return)\W{1,3}(to )?(confirm|select|choose|accept|continue|approve|submit answer)|(↑ ?\/? ?↓|← ?\/? ?→|⇆|arrow keys):? (to )?(select|navigate|choose|move)|↑ ?\/? ?↓ .*\benter\b|\besc (to )?(dismiss|close|reject|deny|decline)/i;

/** As in `[a] allow  [d] deny` and `(Y)es/(N)o`. */
export const LETTER_CHOICES = /(?:^|\W)[[(][a-z][\])] ?[a-z].*\W[[(][a-z][\])] ?[a-z]/i;

/** At the end of a line, perhaps with the start of an answer after it. */
export const YES_OR_NO =
  /([[(]y(es)? ?[/,|] ?no?([/,|][^\])]*\]?)?[\])]|\(y\)es ?\/ ?\(n\)o.*|\by\/n\b)( ?[[(]\w+[\])])?[\s?:>›»]*(y|ye|yes|n|no)?$/i;
export const SECRET =
  /\b(pass(word|phrase|code)|pin|token|api key|(verification|authorization) code)\b[^:]{0,80}:\s*[*•]*$/i;
/** A request for input. A colon alone is not enough, since `Assistant: ` stands there until the answer's first word. */
export const REQUEST = /^\W*(please )?(enter|type|choose|select|pick)\b.*:$/i;
export const PRESS_A_KEY = /\b(press|hit) (enter|return|any key)\b.{0,40}$/i;

export const INTERRUPT_HINT = /\b(esc(ape)?|ctrl[+-]c)( again)?( to)? (interrupt|cancel|stop|abort)/i;
export const LOADING = /\b(loading|starting|initiali[sz]ing|connecting|booting)\b/i;

/** A prompt of `ssh`'s remote shell or of an interpreter, which a progress line ending in `% ` is not. */
export const NESTED_PROMPT = /([$#>❯]|\D%|\(\w+\)|\]:) $/;
