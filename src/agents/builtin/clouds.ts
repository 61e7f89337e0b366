// The secrets that each cloud's SDK reads from the environment, for the agents that can run on that cloud.
import { words } from '../options.ts';

export const AWS_KEYS = words(`AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
  AWS_CONTAINER_AUTHORIZATION_TOKEN`);
export const AZURE_KEYS = words('AZURE_CLIENT_SECRET AZURE_CLIENT_CERTIFICATE_PASSWORD AZURE_PASSWORD');
export const GOOGLE_KEYS = ['GOOGLE_APPLICATION_CREDENTIALS'];
