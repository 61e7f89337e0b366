import { detectionRequests } from './detection.ts';

export const promptRequests = { ...detectionRequests };
