export const restoreRequests = {};
