import { devNull } from 'node:os';

export const REGION = 'us-east-1';
export const ACCOUNT = '000000000000';

/** What keeps an AWS client on loopback, and away from the developer's own profile. */
export function offlineEnvironment(endpoint: string, accessKey: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: accessKey,
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_REGION: REGION,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  };
}

/** Points every client that this process makes from now on, and its children's, at the endpoint. */
export function goOffline(endpoint: string, accessKey: string): void {
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
  Object.assign(process.env, offlineEnvironment(endpoint, accessKey));
}
