import { Duration, Size } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { FOLDERS, RENDER_TIMEOUT_SECONDS } from '../shared/storage/aws/resources.ts';
import { bundledFunction } from './bundled-function.ts';
import type { Options } from './options.ts';
import type { Storage } from './storage.ts';

/** Chromium runs strangers' pages, so this function's role can only write logs. */
export class Renderer extends Construct {
  readonly function: LambdaFunction;

  constructor(scope: Construct, id: string, options: Options) {
    super(scope, id);
    this.function = bundledFunction(this, 'render', {
      description: 'Lays pages out, and runs their scripts, in Chromium',
      memorySize: options.renderMemoryMb,
      ephemeralStorageSize: Size.gibibytes(1),
      timeout: Duration.seconds(RENDER_TIMEOUT_SECONDS),
      extensions: options.extensions,
    });
  }

  /** The caller lends its own right to write large replies, in a presigned URL. */
  serve(caller: LambdaFunction, storage: Storage): void {
    caller.addEnvironment('SITEFOLD_RENDER_FUNCTION', this.function.functionName);
    caller.addToRolePolicy(
      new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [this.function.functionArn] }),
    );
    storage.grantObjects(caller, { read: [FOLDERS.transfers], write: [FOLDERS.transfers] });
  }
}
