export const setupJobs = {};
