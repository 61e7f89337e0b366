import { expect, test } from 'vitest';
import { taskSubject } from '../../src/host/features/merge/task.ts';

test.each([
  [null, undefined],
  ['  \n', undefined],
  ['Round the total.\r\nIt is off by a cent.', 'Round the total'],
  ['# Fix\tthe \x1b cart', 'Fix the cart'],
  [`Round the total after summing. ${'It is off by a cent. '.repeat(5)}`, 'Round the total after summing'],
  ['word '.repeat(30), `${'word '.repeat(13)}word…`],
])('the task %j gives the subject %j', (task, subject) => {
  expect(taskSubject({ task, panes: [] })).toBe(subject);
});
