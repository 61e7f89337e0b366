export const promptRequests = {};
