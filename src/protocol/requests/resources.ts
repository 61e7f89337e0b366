export const resourceRequests = {};
