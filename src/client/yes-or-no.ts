/** Asks on the terminal. Anything but a yes, and the end of input, is a no. */
export async function agrees(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) =>
    terminal.on('close', () => resolve('')).question(`${question} [y/N] `, resolve),
  );
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
