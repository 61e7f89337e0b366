export const mergeJobs = {};
