export const reviewRequests = {};
