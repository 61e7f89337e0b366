export const resourceJobs = {};
