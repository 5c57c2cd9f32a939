import { InputError } from '../../errors.ts';
import type { Budgets, NetworkSettings } from '../../schema/settings.ts';

/** What the stack's owner decided for every dropped file. */
export interface JobPolicy {
  network: NetworkSettings['network'];
  /** Most turns that run at once. */
  concurrency: number;
  /** What jobs may read in S3, each as `BUCKET/` or `BUCKET/FOLDER/`. */
  readable: string[];
  defaults: Budgets & Pick<NetworkSettings, 'contact'>;
}

/** A file may narrow `any`. `loopback` is no narrowing of `public`: it would open Lambda's own Runtime API. */
export function allowedNetwork(policy: JobPolicy, wanted = policy.network): NetworkSettings['network'] {
  if (policy.network === 'any' || wanted === policy.network) return wanted;
  throw new InputError(`network: this stack allows only "${policy.network}", not "${wanted}"`);
}
