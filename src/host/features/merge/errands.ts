// A request that needs the client's terminal replies with an errand, and goes on when the client reports back.
import type { Errand, ErrandOutcome, Step } from '../../../protocol/errands.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Client } from '../../core/socket/client.ts';

export type SendOnErrand = (errand: Errand) => Promise<ErrandOutcome>;

const awaited = new Map<number, { client: Client; resume(outcome: ErrandOutcome): Promise<Step<unknown>> }>();
let lastTicket = 0;

export function withErrands<Result>(client: Client, task: (send: SendOnErrand) => Promise<Result>) {
  let reply: { resolve(step: Step<Result>): void; reject(error: unknown): void };
  const nextReply = () =>
    new Promise<Step<Result>>((resolve, reject) => {
      reply = { resolve, reject };
    });
  const send: SendOnErrand = (errand) =>
    new Promise((resolve, reject) => {
      const ticket = ++lastTicket;
      const abandon = () => {
        awaited.delete(ticket);
        reject(new Refusal('The client left.'));
      };
      if (client.gone.aborted) return abandon();
      client.gone.addEventListener('abort', abandon);
      const resume = (outcome: ErrandOutcome) => {
        awaited.delete(ticket);
        client.gone.removeEventListener('abort', abandon);
        resolve(outcome);
        return nextReply();
      };
      awaited.set(ticket, { client, resume });
      reply.resolve({ errand, ticket });
    });

  const first = nextReply();
  task(send).then(
    (result) => reply.resolve({ result }),
    (error) => reply.reject(error),
  );
  return first;
}

export function errandDone(client: Client, ticket: number, outcome: ErrandOutcome): Promise<Step<unknown>> {
  const errand = awaited.get(ticket);
  if (errand?.client !== client) throw new Refusal('This client was sent on no such errand.');
  return errand.resume(outcome);
}
