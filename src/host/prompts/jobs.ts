export const promptJobs = {};
