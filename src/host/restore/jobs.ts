export const restoreJobs = {};
