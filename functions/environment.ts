import { type AwsPlatform, awsPlatform } from '../shared/hosts/aws/aws-platform.ts';
import type { JobPolicy } from '../shared/hosts/aws/job-policy.ts';
import { MB_PER_CORE, parseResources } from '../shared/storage/aws/resources.ts';

export function variable(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`The function's environment lacks ${name}.`);
  return value;
}

export const memoryMb: number = Number(variable('AWS_LAMBDA_FUNCTION_MEMORY_SIZE'));
/** Lambda shows two cores or more, whatever share of them it gives. */
export const cores: number = Math.max(1, Math.round(memoryMb / MB_PER_CORE));
export const platform: AwsPlatform = awsPlatform(parseResources(variable('SITEFOLD_RESOURCES')), memoryMb);
export const policy: JobPolicy = JSON.parse(variable('SITEFOLD_POLICY'));
