export const accountSettings = {};
