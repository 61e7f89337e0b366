export const mergeRequests = {};
