export const promptSettings = {};
