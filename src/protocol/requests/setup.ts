export const setupRequests = {};
