import { NoElementError } from '../../browser/actions/action-targets.ts';
import { FormError } from '../../page/forms/form-request.ts';

/** A query failed in a way that running it again at once will not mend. The message names the clause. */
export class QueryError extends Error {
  override readonly name: string = 'QueryError';
  /** False where the fault lies in pages that the run already has, so that only a new run can mend it. */
  readonly isResumable: boolean;

  constructor(message: string, isResumable = false) {
    super(message);
    this.isResumable = isResumable;
  }
}

/**
 * `transient` is the network's or the server's, and `unmet` a page that lacks what an action looks for.
 * `refused` is Sitefold's own decision not to ask, which leaves a row without a page and is no failure.
 * `login` is a login that failed or was lost, which no `try` catches and no retry repeats.
 */
export type Fault = 'transient' | 'unmet' | 'permanent' | 'refused' | 'login';

export function mayPass(fault: Fault): boolean {
  return fault === 'transient' || fault === 'unmet';
}

export class ActionError extends Error {
  override readonly name: string = 'ActionError';
  readonly fault: Fault;

  constructor(fault: Fault, message: string, options?: ErrorOptions) {
    super(message, options);
    this.fault = fault;
  }
}

export function faultOf(error: unknown): Fault {
  if (error instanceof ActionError) return error.fault;
  if (error instanceof FormError) return 'permanent';
  return error instanceof NoElementError ? 'unmet' : 'transient';
}
