export const restoreSettings = {};
