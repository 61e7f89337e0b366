export const accountRequests = {};
