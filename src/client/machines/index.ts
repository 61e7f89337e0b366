// What the interface needs of ssh. It is a bundle of its own, which a user with no other machine never loads.
export { connectToMachine } from './connect.ts';
export { forwardPort } from './forward.ts';
export { listMachines } from './list.ts';
export { Machine } from './machine.ts';
export { setUp } from './set-up.ts';
export { uploadFile } from './upload.ts';
